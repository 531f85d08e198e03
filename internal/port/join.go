package port

import "slices"

// Assembly has no end to a function: code may have several names, and may run on past the next one.

const maxJoined = 100

// joinFunctions gives each function that runs on into the next the code of that one too. Names of one address that
// have no prototype take that of another.
func (u *unit) joinFunctions() {
	var names []*function // of one address
	for _, f := range u.functions {
		names = append(names, f)
		if f.lastInstruction() == nil {
			continue
		}
		declared := slices.IndexFunc(names, func(f *function) bool { return u.prototypes[f.name] != nil })
		for _, other := range names {
			if declared >= 0 && u.prototypes[other.name] == nil {
				same := *u.prototypes[names[declared].name]
				same.name = other.name
				u.prototypes[other.name] = &same
			}
		}
		names = nil
	}
	for i := len(u.functions) - 2; i >= 0; i-- {
		f := u.functions[i]
		if last := f.lastInstruction(); last == nil || goesOn(*last) {
			f.next = u.functions[i+1]
		}
	}
}

// lastInstruction returns nil for a function that has only labels and directives.
func (f *function) lastInstruction() *line {
	for i, ln := range slices.Backward(f.code) {
		if ln.label == "" && !isLayout(ln.mnemonic) {
			return &f.code[i]
		}
	}
	return nil
}

// goesOn reports whether the line after an instruction is meant to run next. After a function's last call it is not.
func goesOn(ln line) bool {
	kind := transferOf(ln)
	return kind == branches || kind == fallsThrough && ln.mnemonic != "ud2" && ln.mnemonic != sectionEnd
}

// wholeCode returns the lines that a call of a function may run.
func (f *function) wholeCode() (code []line) {
	for count := 0; f != nil; count++ {
		if count == maxJoined {
			refuse("it runs on through more than %d functions", maxJoined)
		}
		code = append(code, f.code...)
		f = f.next
	}
	return code
}
