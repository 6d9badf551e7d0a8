// The game page's scripts that have no JSDoc types yet. Every other script is checked.
export const OLDER = ["felt", "game", "graph", "review"].map(
  (name) => `src/farkle/web/static/${name}.js`,
);
