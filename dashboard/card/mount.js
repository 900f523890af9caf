// A component's entry point. `open(setup)` makes an object for each stream, with attach(parent, signal) and update().
// The signal tells it to let go of the page.
//
// Streamlit calls the entry point with each new `data`, and runs the returned function before the next call and on leaving.
// If a request arrives while the whole page runs, Streamlit may remove the component and mount it again. So the object
// is kept while the address stays, and the reader keeps their place.
export function entryPoint(open) {
  let opened, stream, parent, attachment;
  return ({ parentElement, data, setTriggerValue }) => {
    const { pathname } = location;
    if (stream !== data.setup.stream || parent !== parentElement) {
      attachment?.abort();
      if (stream !== data.setup.stream) opened = open(data.setup);
      [stream, parent, attachment] = [data.setup.stream, parentElement, new AbortController()];
      opened.attach(parent, attachment.signal);
    }
    opened.update(data, setTriggerValue);
    return () => {
      if (parent !== parentElement || parent.isConnected) return;
      attachment.abort();
      parent = null;
      if (location.pathname !== pathname) opened = stream = null;
    };
  };
}
