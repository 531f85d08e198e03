// Package fault lets the parser and the type checker stop at the first error from any depth of recursion.
package fault

import "fmt"

// A Fault is the cause with which parsing or typing unwinds. Finding its line and column costs a pass over the
// text, so that waits until it is caught.
type Fault struct {
	Pos   int32 // an ir.Pos
	Cause string
}

func (f *Fault) Error() string { return f.Cause }

// Raise unwinds to the nearest Catch.
func Raise[Pos ~int32](pos Pos, format string, args ...any) {
	panic(&Fault{int32(pos), fmt.Sprintf(format, args...)})
}

// Catch calls run, and returns the fault that it raised, if any.
func Catch(run func()) (caught *Fault) {
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			caught, ours = r.(*Fault)
			if !ours {
				panic(r)
			}
		}
	}()
	run()
	return nil
}

// Quote sets a piece of the user's text in a message, cut short if it is long.
func Quote(text string) string {
	const most = 60
	count := 0
	for at := range text {
		count++
		if count > most {
			return "`" + text[:at] + "…`"
		}
	}
	return "`" + text + "`"
}
