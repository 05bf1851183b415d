// Loads re2js on first use. Only a plain `require` is at once synchronous, lazy and visible to bundlers.
exports.loadRe2 = () => require("re2js");
