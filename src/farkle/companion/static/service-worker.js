// Keep an export's files, so that the page works offline after one visit.
// `farkle export` puts RELEASE before this, with the files' paths and their digest.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

// Caches belong to a whole site, which may have other exports in other folders.
const OUR_CACHES = `farkle-companion ${worker.registration.scope} `;
const CACHE = OUR_CACHES + RELEASE.digest;

/** Fetch every file afresh. If one fails, the older release stays in use. */
async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(RELEASE.files.map((path) => new Request(path, { cache: "reload" })));
  await worker.skipWaiting();
}

/** Drop the older releases, and take over the open pages. */
async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(OUR_CACHES) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * Answer from the release's files, or from the network for anything else.
 * @param {Request} request
 */
async function respond(request) {
  const address = request.url.replace(/[?#].*/, "");
  const cache = await caches.open(CACHE);
  const kept = await cache.match(address === worker.registration.scope ? "index.html" : address, { ignoreVary: true });
  // Some hosts redirect index.html to its folder, and a browser refuses a redirected answer as a page.
  return kept ? new Response(kept.body, { headers: kept.headers }) : fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  if (event.request.method === "GET") event.respondWith(respond(event.request));
});
