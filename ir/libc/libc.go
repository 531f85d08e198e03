// Package libc says what the common functions of the C library do, so that a call to one need not be taken for an
// unknown event. The effects, the interpreter and the solver's encoding all read this one table:
//
//	f := libc.Lookup("memcpy")
//	f.Use(0)    // Writes
//	f.Length    // 2: the third argument counts the bytes
//
// It also computes the functions of <math.h> (math.go) and formatted output (format.go) as glibc does.
package libc

import "strings"

// Reason is the [ir.Signature.Opaque] of a function that this package knows.
const Reason = "it is a function of the C library"

// Errno is the name of the global that a function with SetsErrno may write, in a program that has it.
const Errno = "errno"

// A Use is what a function does with an argument. None keeps a pointer after it has returned.
type Use byte

// The uses, by the letters that the table has for them.
const (
	Value   Use = 'v' // a number, or a pointer that is not followed
	Reads   Use = 'r' // it reads bytes from where the pointer leads
	Writes  Use = 'w'
	Updates Use = 'u' // it reads and writes them
	Frees   Use = 'f' // it may read the object and ends its life, unless the pointer is null
	Stream  Use = 's' // the FILE to which output goes
)

// A Result is what a function returns.
type Result uint8

// The results.
const (
	Number    Result = iota // or nothing
	IntoFirst               // a pointer into the object of the first argument, or null
	NewObject               // a pointer to allocated storage, or null
	Never                   // it ends the program
)

// A Function is the effects of one function. It touches no memory but what they name.
type Function struct {
	Name   string
	Result Result
	// Length, if not 0, is the place of the argument that bounds the bytes which each pointer argument covers.
	Length int
	// Variadic says that further arguments may follow. A pointer among them is read.
	Variadic  bool
	Output    bool // it is an event
	SetsErrno bool
	// Math computes a function of <math.h> in double precision. The result is then rounded to its own type.
	Math func(args []float64) float64

	uses string
}

// Arity returns the number of arguments that each call has.
func (f *Function) Arity() int { return len(f.uses) }

// Use returns what f does with an argument.
func (f *Function) Use(argument int) Use {
	if argument >= len(f.uses) {
		return Reads
	}
	return Use(f.uses[argument])
}

// Lookup returns the function with a name, or nil. A name that programs cannot use, such as `free`, may end in `_`.
func Lookup(name string) *Function {
	name = strings.TrimSuffix(name, "_")
	if f := functions[name]; f != nil {
		return f
	}
	return mathFunctions()[name]
}

var functions = byName([]Function{
	{Name: "malloc", uses: "v", Result: NewObject, SetsErrno: true},
	{Name: "calloc", uses: "vv", Result: NewObject, SetsErrno: true},
	{Name: "aligned_alloc", uses: "vv", Result: NewObject, SetsErrno: true},
	{Name: "realloc", uses: "fv", Result: NewObject, SetsErrno: true},
	{Name: "posix_memalign", uses: "wvv"}, // it stores a pointer to a new object
	{Name: "strdup", uses: "r", Result: NewObject, SetsErrno: true},
	{Name: "free", uses: "f"},

	{Name: "memset", uses: "wvv", Result: IntoFirst, Length: 2},
	{Name: "memcpy", uses: "wrv", Result: IntoFirst, Length: 2},
	{Name: "memmove", uses: "wrv", Result: IntoFirst, Length: 2},
	{Name: "memcmp", uses: "rrv", Length: 2},
	{Name: "memchr", uses: "rvv", Result: IntoFirst, Length: 2},
	{Name: "strlen", uses: "r"},
	{Name: "strnlen", uses: "rv", Length: 1},
	{Name: "strcmp", uses: "rr"},
	{Name: "strncmp", uses: "rrv", Length: 2},
	{Name: "strcpy", uses: "wr", Result: IntoFirst},
	{Name: "strncpy", uses: "wrv", Result: IntoFirst, Length: 2},
	{Name: "strcat", uses: "ur", Result: IntoFirst},
	{Name: "strncat", uses: "urv", Result: IntoFirst},
	{Name: "strchr", uses: "rv", Result: IntoFirst},
	{Name: "strrchr", uses: "rv", Result: IntoFirst},
	{Name: "strstr", uses: "rr", Result: IntoFirst},
	{Name: "strpbrk", uses: "rr", Result: IntoFirst},
	{Name: "strspn", uses: "rr"},
	{Name: "strcspn", uses: "rr"},
	{Name: "atoi", uses: "r"},
	{Name: "atol", uses: "r"},

	// A call whose format is not a literal, or holds %n, must be read as one to an outside function.
	{Name: "printf", uses: "r", Variadic: true, Output: true},
	{Name: "fprintf", uses: "sr", Variadic: true, Output: true},
	{Name: "sprintf", uses: "wr", Variadic: true},
	{Name: "snprintf", uses: "wvr", Variadic: true},
	{Name: "puts", uses: "r", Output: true},
	{Name: "fputs", uses: "rs", Output: true},
	{Name: "putchar", uses: "v", Output: true},
	{Name: "putc", uses: "vs", Output: true},
	{Name: "fputc", uses: "vs", Output: true},
	{Name: "fflush", uses: "s", Output: true},

	{Name: "exit", uses: "v", Result: Never, Output: true},
	{Name: "abort", Result: Never, Output: true}, // also a failed assert
})

func byName(list []Function) map[string]*Function {
	table := make(map[string]*Function, len(list))
	for i := range list {
		table[list[i].Name] = &list[i]
	}
	return table
}

// TouchesAll reports whether a call touches all the bytes that its Length counts, and not only as many as it needs.
func (f *Function) TouchesAll() bool {
	return f.Name == "memset" || f.Name == "memcpy" || f.Name == "memmove"
}
