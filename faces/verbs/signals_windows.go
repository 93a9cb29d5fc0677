package verbs

import "os"

// passedSignals is empty: Windows has only the signals that stop a verb.
var passedSignals []os.Signal
