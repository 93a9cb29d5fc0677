import { render } from "preact";
import { adoptToken } from "./data/api";
import { follow } from "./data/hub";
import { App } from "./shell/app";

adoptToken();
follow();
render(<App />, document.getElementById("app") ?? document.body);
