// Parses the query in the table's filter box.

/** For each comparison operator, the signs of (cell − value) that satisfy it. */
const RELATIONS = { "=": [0], "==": [0], "!=": [-1, 1], "<>": [-1, 1], "≠": [-1, 1], "<": [-1], "<=": [-1, 0], "≤": [-1, 0], ">": [1], ">=": [0, 1], "≥": [0, 1] };

/** An invalid filter. The message is shown to the reader. */
class FilterError extends Error {}

function filterTokens(text) {
  // A comma separates terms, unless it groups the digits of a number.
  return text.toLowerCase().match(/"[^"]*"|'[^']*'|[<>=!≠≤≥]+|-?\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|[^\s,<>=!≠≤≥]+/g) ?? [];
}

const isRelation = (token) => /^[<>=!≠≤≥]/.test(token ?? "");
const numberIn = (token) => (token ? Number(token.replaceAll(",", "")) : NaN);
const unquoted = (token) => token.replace(/^(["'])(.*)\1$/, "$2");
const cellText = (cell) => cell.textContent.toLowerCase();

/** A number matches its stored or displayed value, and a string matches any substring. */
function cellHas(cell, word) {
  if (!cell.dataset.number) return cellText(cell).includes(word);
  return [Number(cell.dataset.number), numberIn(cellText(cell).replace("*", ""))].includes(numberIn(word)) || cellText(cell) === word;
}

function comparison(rows, column, relation, value) {
  const signs = RELATIONS[relation];
  if (!signs) throw new FilterError(`“${relation}” is none of =, !=, <, <=, > and >=.`);
  if (signs.includes(-1) !== signs.includes(1)) {
    if (isNaN(numberIn(value))) throw new FilterError(`“${relation}” needs a number, not “${value}”.`);
    return (row) => signs.includes(Math.sign(Number(row.cells[column].dataset.number) - numberIn(value)));
  }
  // If some cell equals the value exactly, do not also match substrings.
  const isWhole = rows.some(({ cells }) => !cells[column].dataset.number && cellText(cells[column]) === value);
  return ({ cells }) => (isWhole ? cellText(cells[column]) === value : cellHas(cells[column], value)) === signs.includes(0);
}

/**
 * Compiles a filter to a row predicate. A filter is one or more lists of terms, separated by `or`,
 * and a row must satisfy every term of some list. A term is a comparison such as `size>=10`, a
 * setting such as `size 14` or `4 players`, or a word.
 */
function rowTest(filter, headings, rows) {
  const tokens = filterTokens(filter);
  const names = headings.map((heading, column) => ({ column, words: filterTokens(heading) }));
  names.sort((a, b) => b.words.length - a.words.length);
  const nameAt = (start, endings = [""]) =>
    names.find(({ words }) => words.every((word, index) => endings.some((ending) => tokens[start + index] + ending === word)));

  /** Parses the term at `start`, and returns its predicate and the index of the next token. */
  function term(start) {
    const [token, name] = [tokens[start], nameAt(start)];
    const next = start + (name?.words.length ?? 1);
    if (isRelation(token)) throw new FilterError(`“${token}” needs a column before it.`);
    if (isRelation(tokens[next])) {
      if (!name) throw new FilterError(`No column is named “${token}”.`);
      if (!tokens[next + 1]) throw new FilterError(`“${tokens[next]}” needs a value after it.`);
      return [comparison(rows, name.column, tokens[next], unquoted(tokens[next + 1])), next + 2];
    }
    if (name && tokens[next]) {
      const value = unquoted(tokens[next]);
      if (!isNaN(numberIn(value)) || rows.some((row) => cellHas(row.cells[name.column], value))) {
        return [comparison(rows, name.column, "=", value), next + 1];
      }
    }
    const counted = !isNaN(numberIn(token)) && nameAt(start + 1, ["", "s"]);
    const end = start + 1 + counted?.words?.length;
    if (counted && !isRelation(tokens[end])) return [comparison(rows, counted.column, "=", token), end];
    const test = (row) => [...row.cells].some((cell) => cellHas(cell, unquoted(token)));
    if (rows.some(test)) return [test, start + 1];
    throw new FilterError(name ? `“${token}” needs a value after it.` : `No row has “${unquoted(token)}”.`);
  }

  const lists = [[]];
  for (let position = 0, test; position < tokens.length; ) {
    if (["and", "or"].includes(tokens[position])) {
      if (tokens[position++] === "or" && position > 1 && position < tokens.length) lists.push([]);
    } else {
      [test, position] = term(position);
      lists.at(-1).push(test);
    }
  }
  return (row) => lists.some((tests) => tests.every((test) => test(row)));
}
