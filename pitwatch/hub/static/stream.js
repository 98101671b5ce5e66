// The hub's stream, shared by all of a browser's tabs: it allows them only six connections between them.
// The tab that holds the lock reads it and passes it on. If that tab falls silent, another takes the lock.

const SILENCE = 7000; // milliseconds, or three missed heartbeats

/** `take` gets each piece of news, the whole picture first. `whole` gives that picture, for a tab that joins. */
export function listen(name, { take, lose, whole }) {
  const tabs = new BroadcastChannel(name);
  let stream, watchdog, retry, waiting;
  let isLeading = false;
  let isCurrent = false;

  function hear({ news, isLost }) {
    clearTimeout(watchdog);
    watchdog = setTimeout(onSilence, SILENCE);
    isCurrent = !isLost && (isCurrent || news.whole);
    if (isLost) lose();
    else if (isCurrent) take(news);
    else tabs.postMessage({ isAsking: true });
  }

  function share(message) {
    tabs.postMessage(message);
    hear(message);
  }

  function connect() {
    stream = new EventSource("api/v1/stream");
    stream.onmessage = (event) => share({ news: JSON.parse(event.data) });
    stream.onerror = reconnect;
    clearTimeout(watchdog);
    watchdog = setTimeout(onSilence, SILENCE);
  }

  function reconnect() {
    disconnect();
    share({ isLost: true });
    retry = setTimeout(connect, 1000);
  }

  function disconnect() {
    stream?.close();
    clearTimeout(retry);
  }

  function onSilence() {
    if (isLeading) return reconnect();
    hear({ isLost: true });
    queue({ steal: true });
  }

  function lead() {
    isLeading = true;
    connect();
    return new Promise(() => {}); // for as long as this tab lives
  }

  function queue({ steal } = {}) {
    waiting?.abort();
    const mine = (waiting = new AbortController());
    navigator.locks.request(name, steal ? { steal } : { signal: mine.signal }, lead).catch(() => {
      if (mine.signal.aborted) return;
      isLeading = false; // another tab has taken over
      disconnect();
      queue();
    });
  }

  tabs.onmessage = ({ data }) => {
    if (!data.isAsking && !isLeading) hear(data);
    else if (data.isAsking && isLeading && isCurrent) tabs.postMessage({ news: whole() });
  };
  watchdog = setTimeout(onSilence, SILENCE);
  tabs.postMessage({ isAsking: true });
  if (navigator.locks) queue();
  else lead();
}
