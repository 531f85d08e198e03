package interp

// A Schedule says how the loops that are marked as parallel are to run. A [Machine] always runs them in order. For the
// other schedules its caller gives it another program, or watches the run.
type Schedule uint8

// The schedules.
const (
	InOrder   Schedule = iota
	Backwards          // each iteration has a thread of its own, and the last runs first
	OddFirst           // one thread runs iterations 1, 3, 5, …, and then another 0, 2, 4, …
	AtOnce             // a data race is a fault
)

// scheduleNames are those of an input's JSON.
var scheduleNames = []string{InOrder: "in order", Backwards: "backwards", OddFirst: "odd ones first", AtOnce: "at once"}

func (s Schedule) String() string { return scheduleNames[s] }
