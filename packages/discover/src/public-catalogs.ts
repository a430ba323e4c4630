/** The marketplaces that harnesses' makers keep, which every search looks in. */
export const PUBLIC_CATALOGS = [
  "anthropics/claude-plugins-official",
  "github/awesome-copilot",
  "cursor/plugins",
];
