import { render } from "preact";
import { adoptToken } from "./data/api";
import { forgetWhatHasGone } from "./data/forgetting";
import { follow } from "./data/hub";
import { App } from "./shell/app";

adoptToken();
forgetWhatHasGone();
follow();
render(<App />, document.getElementById("app") ?? document.body);
