export { GroupTable } from "@millrace/functions";
