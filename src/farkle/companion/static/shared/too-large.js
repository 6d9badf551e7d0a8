/** How the worker's check begins its word on rules that can be played, but not solved in a browser. The page knows it by this. */
export const TOO_LARGE_FOR_ADVICE = "You can keep score by these rules, but they are too big for this page to give advice.";
