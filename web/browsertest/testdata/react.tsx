// A React application that renders again on each count, with a new token function each time.
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "belfry-inbox": Record<string, unknown>;
      "belfry-follow": Record<string, unknown>;
    }
  }
}

function App() {
  const [user, setUser] = useState("bob");
  const [unread, setUnread] = useState<number>();
  const [route, setRoute] = useState("/");
  const open = (event: CustomEvent<{ url: string }>) => {
    event.preventDefault();
    setRoute(event.detail.url);
  };
  return (
    <>
      <belfry-inbox
        key={user}
        token={async () => user}
        strings={{ notifications: "Inbox" }}
        onbelfry-counts={(event: CustomEvent<{ unread: number }>) => setUnread(event.detail.unread)}
        onbelfry-open={open}
      />
      <belfry-follow token={user} source-type="task" source-id={42} />
      <button type="button" onClick={() => setUser("cleo")}>
        Switch user
      </button>
      <output>{`${user} has ${unread} at ${route}`}</output>
    </>
  );
}

await customElements.whenDefined("belfry-inbox");
createRoot(document.body.appendChild(document.createElement("div"))).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
