import { render } from "preact";
import { adoptToken } from "./data/api";
import { forgetWhatHasGone } from "./data/forgetting";
import { follow } from "./data/hub";
import { finishSignOn } from "./data/sign-on";
import { App } from "./shell/app";

adoptToken();
forgetWhatHasGone();
void finishSignOn().then(follow);
render(<App />, document.getElementById("app") ?? document.body);
