package recording

import (
	"iter"
	"runtime"
)

// Ahead yields work's result for each input, in order, while other cores work
// on the next few.
func Ahead[In, Out any](inputs iter.Seq[In], work func(In) Out) iter.Seq[Out] {
	const mostWorkers = 8
	return func(yield func(Out) bool) {
		var working []chan Out
		for input := range inputs {
			done := make(chan Out, 1)
			go func() { done <- work(input) }()
			working = append(working, done)
			if len(working) > min(runtime.GOMAXPROCS(0), mostWorkers) {
				if !yield(<-working[0]) {
					return
				}
				working = working[1:]
			}
		}
		for _, done := range working {
			if !yield(<-done) {
				return
			}
		}
	}
}
