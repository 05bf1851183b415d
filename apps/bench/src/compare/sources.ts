// What may follow FROM.
import { type Column, expression, pickColumn, scopeOf } from "./expressions.js";
import { type Fragment, list, optional, type Part, sql } from "./fragment.js";
import { type Context, query } from "./queries.js";
import { choosePlain, ELEMENTS, type Sort, withDefaults } from "./sorts.js";
import { correlated } from "./subqueries.js";

export interface Relation {
  readonly text: Fragment;
  readonly columns: readonly Column[];
  /** Whether it has an `id` that no two rows share. */
  readonly hasId?: boolean;
  /** What WHERE should hold. */
  readonly conditions?: readonly Fragment[];
}

export function storedTable({ random, tables }: Context): Relation {
  const table = random.pick(random.chance(90) ? tables.slice(0, -1) : tables);
  return { text: { parts: [table.name], table }, columns: table.columns, hasId: true };
}

export function source(context: Context): Relation {
  const { random, depth } = context;
  const makers = [
    storedTable,
    storedTable,
    storedTable,
    joined,
    joined,
    commaJoined,
    arrayJoined,
    usingJoined,
    correlated,
  ];
  return random.pick(depth > 0 ? [...makers, joined, derivedTable, derivedTable] : makers)(context);
}

function derivedTable(context: Context): Relation {
  const { random, commonTables } = context;
  if (commonTables.length > 0 && random.chance(70)) return random.pick(commonTables);
  const { text, columns } = query({ ...context, depth: context.depth - 1 }, [
    "small",
    ...random.several<Sort>(1, 3, () => "nestedKey"),
  ]);
  return { text: sql`(${text})`, columns };
}

function arrayJoined(context: Context): Relation {
  const { random } = context;
  const table = storedTable(context);
  const [name, sort] = [random.name("e"), random.pick(ELEMENTS)];
  const array = expression(scopeOf(random, table.columns), `[${sort}]`, random.below(2));
  const element = { name, sort };
  return {
    text: sql`${table.text}${optional(sql` ${random.pick(["", "LEFT "])}ARRAY JOIN ${array} AS ${name}`)}`,
    columns: [...table.columns, element, element, element],
  };
}

export function aliased(
  { random, usesNulls }: Context,
  { text, columns }: Relation,
): Relation & { readonly alias: string } {
  const alias = random.name("r");
  // ClickHouse would make a Tuple Nullable.
  const usable = columns.filter(({ sort }) => !usesNulls || sort !== "pair");
  return {
    alias,
    text: sql`${text} AS ${alias}`,
    columns: usable.map(({ name, sort }) => ({ name: `${alias}.${name}`, sort: withDefaults(sort) })),
  };
}

function operand(context: Context): Relation {
  return aliased(
    context,
    context.depth > 0 && context.random.chance(25) ? derivedTable(context) : storedTable(context),
  );
}

const KINDS = ["INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL"];

function joined(context: Context): Relation {
  const { random } = context;
  const join = (left: Relation): Relation =>
    random.pick([plainJoin, plainJoin, plainJoin, filteringJoin, choosingJoin])(context, left);
  const two = join(operand(context));
  return random.chance(25) ? join(two) : two;
}

function commaJoined(context: Context): Relation {
  const { random } = context;
  const operands = random.several(2, 3, () => operand(context));
  const links = operands.slice(1).map((right, i) => equality(context, random.pick(operands.slice(0, i + 1)), right));
  return {
    text: list(
      operands.map(({ text }) => optional(text)),
      random.pick([", ", " CROSS JOIN "]),
    ),
    columns: operands.flatMap(({ columns }) => columns),
    conditions: links.slice(random.below(2)),
  };
}

function plainJoin(context: Context, left: Relation): Relation {
  const right = operand(context);
  const text = joinText(left, context.random.pick(KINDS), right, joinCondition(context, left, right));
  return { text, columns: [...left.columns, ...right.columns] };
}

/** Only the kept side's columns are read, since the other's could come from any row that matches. */
function filteringJoin(context: Context, left: Relation): Relation {
  const { random } = context;
  const right = operand(context);
  const side = random.pick(["LEFT", "LEFT", "RIGHT"]);
  const text = joinText(
    left,
    `${side} ${random.pick(["SEMI", "ANTI", "ANY"])}`,
    right,
    joinCondition(context, left, right, side === "LEFT"),
  );
  return { text, columns: (side === "LEFT" ? left : right).columns };
}

/** These choose one row of the right side, which its `id` settles. */
function choosingJoin(context: Context, left: Relation): Relation {
  const { random } = context;
  const right = aliased(context, storedTable(context));
  const [columns, id] = [[...left.columns, ...right.columns], `${right.alias}.id`];
  const value = scopeOf(random, left.columns).leaf("small") ?? "1";
  if (random.chance(40))
    return { text: joinText(left, random.pick(["LEFT ANY", "LEFT SEMI"]), right, sql`${value} = ${id}`), columns };
  const nearest = sql`${equality(context, left, right)} AND toInt32(${value}) ${random.pick(["<", "<=", ">", ">="])} ${id}`;
  return { text: joinText(left, random.pick(["ASOF", "ASOF LEFT"]), right, nearest), columns };
}

function joinText(left: Relation, kind: string, right: Relation, condition: Part): Fragment {
  return sql`${left.text}${optional(sql` ${kind} JOIN ${right.text} ON ${condition}`)}`;
}

function joinCondition(context: Context, left: Relation, right: Relation, mayBranch = true): Fragment {
  const { random } = context;
  const key = (): Fragment => equality(context, left, right);
  if (mayBranch && random.chance(10)) return list([optional(key()), optional(key())], " OR ");
  const residual = (): Fragment => {
    const columns = random.pick([left.columns, right.columns, [...left.columns, ...right.columns]]);
    return expression(scopeOf(random, columns), "bool", 1);
  };
  return list(
    [key(), ...random.several(0, random.pick([0, 1, 2]), () => optional(random.pick([key, residual, residual])()))],
    " AND ",
  );
}

/** Every relation has a small column to fall back on. */
export function equality(
  { random }: Context,
  left: Pick<Relation, "columns">,
  right: Pick<Relation, "columns">,
): Fragment {
  const pair = (sort: Sort): (string | undefined)[] => {
    const plain = choosePlain(random, sort);
    return [left, right].map(
      ({ columns }) =>
        pickColumn(
          random,
          columns.filter((column) => column.sort !== "float"),
          plain,
        )?.name,
    );
  };
  const wanted = random.chance(50) ? pair("key") : [undefined];
  const [a = "1", b = "1"] = wanted.includes(undefined) ? pair("small") : wanted;
  return wanted.includes(undefined) && random.chance(30)
    ? sql`toInt16(${a}) + 1 = abs(toInt16(${b}))`
    : sql`${a} = ${b}`;
}

function usingJoined(context: Context): Relation {
  const { random } = context;
  const tables = [storedTable(context), storedTable(context)] as const;
  const names = random.shuffled(["k", "n", "k", "id", "s", "b", "en", "dx"]).slice(0, random.between(1, 2));
  const keys = tables[0].columns.filter(({ name }) => names.includes(name));
  const [left, right] = tables.map((table) => aliased(context, table));
  const using = list(keys.map(({ name }) => optional(name)));
  return {
    text: sql`${left!.text} ${random.pick(KINDS)} JOIN ${right!.text} USING (${using})`,
    columns: [...keys, ...keys, ...left!.columns, ...right!.columns],
  };
}
