import type { GeneratedRows } from "@millrace/graph/internal";
import { BucketSource } from "./bucket-source.js";

/** Gives the finished groups of the buckets that it claims. */
export class MergingAggregatedSource extends BucketSource {
  static readonly kind = "MergingAggregatedSource";

  protected generate(): GeneratedRows | undefined {
    return this.nextGroups();
  }
}
