package interp

import "transcheck/ir"

// A Status says how a run ended.
type Status uint8

// A run that ends as Limit says nothing about what the program would have done next.
const (
	OK Status = iota
	Fault
	Limit
)

func (s Status) String() string { return [...]string{"ok", "fault", "limit"}[s] }

// A Bound is the limit that a run met.
type Bound uint8

// The limits.
const (
	OutOfSteps Bound = iota + 1
	Overflow
	OutOfMemory
	TooDeep
	NoBody     // a call to an opaque function
	Stopped    // by the context, Options.Event or Options.Observe
	CannotTell // what the program does next is not undefined, but the model does not say what it is
)

// An Ending says how a run that is OK came to its end.
type Ending uint8

// The endings.
const (
	Returned Ending = iota
	Exited          // by C's exit
	Aborted         // by C's abort, or a failed assert
)

// An AddressUse says how far a run has looked at the numeric values of pointers, which are accidents.
type AddressUse uint8

// The uses.
const (
	NoAddresses       AddressUse = iota
	ComparedAddresses            // only in comparisons, as a test for overlap does
	UsedAddresses
)

// A Result is the outcome of a run.
type Result struct {
	Status Status
	Bound  Bound    // if Status is Limit
	Cause  string   // unless Status is OK
	Func   *ir.Func // where the run stopped, unless Status is OK; nil if it could not start
	Node   *ir.Node

	Steps     int // nodes executed, entries and exits aside
	Allocated int // cells made, frames included: the work that Steps leaves out

	// Calls is a hash of the names and numbers that stubs were called with. It is zero if the run does not depend on
	// Input.Stubs.
	Calls uint64
	// LastExit is the number of the last call that [Input.ExitAt] could make end the program, or 0.
	LastExit int
	// Unmodelled is the first piece without a model that a stub stood in for. What came after it is a guess.
	Unmodelled *ir.Signature
	Addresses  AddressUse
	// RestrictShared says that a restrict parameter led into the object of another argument, or into a global that
	// its function names. The run may then have broken the promise.
	RestrictShared bool
	// MathError is what a function of <math.h> would last have stored in errno, in a program without that global; or 0.
	// An allocator that fails later replaces it.
	MathError int
	// MathRan has a bit for each operator that has run and can have such an error. The library's functions share one.
	MathRan uint64
	// CallsBeforeMathError counts the calls of stubs up to the first such error, or else all of them.
	CallsBeforeMathError int
	// Inexact says that it has called a function, such as exp, whose last bit depends on the library.
	Inexact bool
	// OutOfHeap says that the input's Seed has made an allocation fail.
	OutOfHeap bool

	Ending     Ending
	ExitStatus int // if it has Exited

	Events []Event
	// Value is what the function returned; its Type is nil if nothing. For a structure, Bits points to a cell.
	Value       Value
	ResultUnset bool  // it ended without the result that it should have
	Arrays      []Arg // by parameter; nil if there is no array
	// Cells has the input's cells in their order, then the others that these, Arrays, Value and the globals reach, in
	// the order in which they are first reached. They are for showing: [FirstChange] compares two outcomes.
	Cells []Cell

	memory  memory
	origins []uint64       // by cell, the pointer to it in memory
	numbers map[uint64]int // the inverse of origins
}
