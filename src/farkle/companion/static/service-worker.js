// Keep an export's files, so that the page works offline after one visit.
// `farkle export` puts RELEASE before this, with each file's path and hash, and a digest of them all.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

// Caches belong to a whole site, which may have other exports in other folders.
const OUR_CACHES = `farkle-companion ${worker.registration.scope} `;
const CACHE = OUR_CACHES + RELEASE.digest;

/**
 * Fetch whichever files the cache lacks. If one is missing or is another release's, as while a new export is half
 * uploaded, this throws and stores none.
 */
async function fill() {
  const cache = await caches.open(CACHE);
  const kept = new Set((await cache.keys()).map(({ url }) => url));
  const requests = Object.entries(RELEASE.files).map(([path, integrity]) => new Request(path, { cache: "reload", integrity }));
  await cache.addAll(requests.filter(({ url }) => !kept.has(url)));
}

/** Store this release. If that fails, the older one stays in use, and the next visit tries again. */
async function install() {
  await fill();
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
// The page asks whether it works offline. Another app of the same site may have cleared the caches.
worker.addEventListener("message", (event) => {
  const isFull = fill().then(() => true, () => false);
  event.waitUntil(isFull.then((answer) => event.ports[0]?.postMessage(answer)));
});
