import { Document, isScalar, visit } from "yaml";

const MAX_ON_ONE_LINE = 20;

/** A map as block YAML. Keys whose value is undefined are left out. */
export function printYaml(map: object): string {
  // Quotes whatever any YAML parser could take for a number, such as a name `1_000`.
  const document = new Document(map, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.length <= MAX_ON_ONE_LINE && list.items.every(isScalar);
    },
    Scalar(place, scalar) {
      const text = String(scalar.value);
      // Of texts with several lines, the library misprints some in a list, and some with blanks at a line's edge.
      const isMisprinted = text.includes("\n") && (place !== "value" || /^\s|[^\S\n]\n|[^\S\n]$/.test(text));
      // Existing locks quote a key that begins like a document marker at any depth, and the library only at the top.
      if (isMisprinted || (place === "key" && /^(---|\.\.\.)/.test(text))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({
    lineWidth: 0,
    flowCollectionPadding: false,
    doubleQuotedMinMultiLineLength: Number.POSITIVE_INFINITY,
  });
}
