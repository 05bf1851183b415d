import { expect, test } from "vitest";
import { withoutSecrets } from "./secrets.js";

test.each([
  ["remote('h', db.t, 'me', 'a''),b') x, 'kept'", "remote('h', db.t, 'me', '******') x, 'kept'"],
  ["REMOTESECURE /**/ ('a,b', f(1, 2), t, 'me', \"p)\")", "REMOTESECURE /**/ ('a,b', f(1, 2), t, '**', ****)"],
  [
    "remote('h', d, t, u, $x$p)$x$), remote('g', t, u, 'open",
    "remote('h', d, t, *, ********), remote('g', t, u, *****",
  ],
  ["remote('h', t, password = 'p\nq')", "remote('h', t, password = '*\n*')"],
  ["remote('http://me:p@h:1', t)", "remote('http://****@h:1', t)"],
  ["url('https://h/a?k=v', headers('A' = 'b'))", "url('https://h/a?***', headers('*' = '*'))"],
  ["SELECT remote, headers, 1, 2, 3 FROM t", "SELECT remote, headers, 1, 2, 3 FROM t"],
])("%j", (sql, shown) => expect(withoutSecrets(sql)).toBe(shown));
