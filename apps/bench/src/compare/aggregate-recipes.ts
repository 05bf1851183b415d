// None of these depends on the order of its rows: floats are summed only if that is exact, or else rounded.
import { type Recipe, recipes } from "./recipe.js";

/** `{OVER}` is the place of a window, if there is one. */
export const AGGREGATE_RECIPES: readonly Recipe[] = recipes(`
  uint: count(){OVER}
  uint: count({|DISTINCT }{key}){OVER}
  uint: countIf({bool}){OVER}
  uint: uniqExact({nestedKey}){OVER}
  uint: uniqExact({key}, {key}){OVER}
  uint: uniqExactIf({key}, {bool}){OVER}
  uint: sum({uint}){OVER}
  int: sum{|OrNull|Distinct}({int}){OVER}
  int: sumIf({int}, {bool}){OVER}
  int: sum({small}) FILTER (WHERE {bool}){OVER}
  int: {sum|min|max}Array({[int]}){OVER}
  int: groupBit{And|Or|Xor}({int}){OVER}
  decimal: sum({decimal}){OVER}
  finite: sum({small} / 4 + 0){OVER}
  float: avg{|OrNull|Distinct}({small}){OVER}
  float: avgIf({small}, {bool}){OVER}
  float: toFloat32(avg({decimal}){OVER})
  float: avgWeighted(toInt32({small}), toInt16({small})){OVER}
  float: round({varPop|varSamp|stddevPop|stddevSamp}({small}){OVER} + 0.0001234, 3)
  float: round(covar{Pop|Samp}({small}, {small}){OVER} + 0.0001234, 3)
  float: round(entropy({small}){OVER} + 0.0001234, 3)
  float: round({median|quantile(0.25)|quantileExactInclusive(0.9)}({small}){OVER} + 0.0001234, 3)
  int: quantileExact{|Low|High}({0|0.3|0.5|1})({int}){OVER}
  decimal: medianExact({decimal}){OVER}
  [int]: quantilesExact(0.1, 0.9)({int}){OVER}
  K: {min|max}{|OrNull|OrDefault}({K}){OVER}
  K: {min|max}({K}){OVER}
  K: {min|max}If({K}, {bool}){OVER}
  [int]: max({[int]}){OVER}
  [day]: min(arrayMap(x -> ifNull(x, toDate(0)), {[day]})){OVER}
  pair: max({pair}){OVER}
  uint: uniq({small}){OVER}
  int: sumWithOverflow({int}){OVER}
  int: quantileExactWeighted(0.4)({int}, toUInt8(ifNull({small}, 0) + 3)){OVER}
  float: round(ifNotFinite(corr({small}, {small}){OVER}, 0) + 0.0001234, 3)
  day: medianExact(toDate({calendar})){OVER}
  [decimal]: arraySort(groupArrayIf({decimal}, {bool}){OVER})
  [day]: arraySort(groupArray(DISTINCT {day}){OVER})
  [int]: arraySort(group{|Uniq}Array({int}){OVER})
  [string]: arraySort(group{|Uniq}Array({string}){OVER})
  [string]: arraySort(groupArrayArray({[string]}){OVER})
  [int]: sumForEach({[int]}){OVER}
  map: {sum|min|max}Map({map}){OVER}
`);

/** These are not for windows, and may read an `id` that no two rows share. */
export const CHOOSING_RECIPES: readonly Recipe[] = recipes(`
  T: arg{Min|Max}({T}, id)
  T: arg{Min|Max}If({T}, id, {bool})
  [int]: groupArraySorted(3)(ifNull({int}, 0))
  [E]: arg{Min|Max}({[E]}, id)
`);

export const RANKING_RECIPES: readonly Recipe[] = recipes(`
  uint: {rank|dense_rank}(){OVER}
  float: {percent_rank|cume_dist}(){OVER}
`);

/** These need a window in which no two rows tie. */
export const NUMBERING_RECIPES: readonly Recipe[] = recipes(`
  uint: {row_number()|ntile(3)}{OVER}
  T: {lag|lead}({T}{|, 0|, 2}){OVER}
`);

/** These too, and they heed its frame. */
export const FRAME_RECIPES: readonly Recipe[] = recipes(`
  T: {lagInFrame|leadInFrame}({T}{|, 2}){OVER}
  T: {first_value|last_value|any|anyLast}({T}){OVER}
  T: nth_value({T}, {1|3}){OVER}
  [E]: groupArray({E}){OVER}
`);
