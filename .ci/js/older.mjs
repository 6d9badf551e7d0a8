// The game page's scripts that have no JSDoc types yet. tsc checks every other script in full.
export const OLDER = ["felt", "game", "graph", "review"].map(
  (name) => `src/farkle/web/static/${name}.js`,
);
