package equiv

import (
	"slices"
	"strings"

	"transcheck/ir/interp"
	"transcheck/ir/libc"
)

// A call to a function outside the file is an event. But some of those are functions of the C library that no one can
// watch, or that do what others do, so that `isdigit(c)` may be right for a comparison and `fwrite` for `fputs`.

// streamFunctions has the groups of functions that can do each other's work. Printed text belongs to the first.
var streamFunctions = [][]string{
	strings.Fields("printf fprintf puts fputs putchar putc fputc fwrite"),
	strings.Fields("scanf fscanf getchar getc fgetc fgets fread"),
}

// restsOnLibrary returns a function of the C library without a model at which the events of two runs part, if the other
// run may get the same done in another way; or "".
func (d *Difference) restsOnLibrary() string {
	names := [2]string{libraryNameOf(d.Next[Old]), libraryNameOf(d.Next[New])}
	for side, name := range names {
		if d.Next[side] == nil || d.Next[side].Call == nil {
			continue
		}
		hasBoth := func(group []string) bool {
			return slices.Contains(group, name) && slices.Contains(group, names[1-side])
		}
		isSame := name == names[1-side]
		if libc.IsSilent(name) && (!isSame || d.callsAlike()) || slices.ContainsFunc(streamFunctions, hasBoth) && !d.putsOtherByte() {
			return name
		}
	}
	return ""
}

// putsOtherByte reports whether the runs part at calls that write one byte each, and not the same. Any other text may be
// cut up or formatted in another way.
func (d *Difference) putsOtherByte() bool {
	var bytes [2]byte
	for side, e := range d.Next {
		if name := libraryNameOf(e); name != "putc" && name != "fputc" || len(e.Call.Args) == 0 {
			return false
		}
		bytes[side] = byte(e.Call.Args[0].Bits)
	}
	return bytes[Old] != bytes[New]
}

// libraryNameOf returns the name in C of the function that makes an event, which may be nil.
func libraryNameOf(e *interp.Event) string {
	switch {
	case e == nil:
		return ""
	case e.Call != nil:
		return e.Call.Callee.Shown
	case e.Printed() != "":
		return "printf"
	}
	return ""
}
