package port

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Assembly has no end to a function: code may have several names, may run on past the next one, and may jump into the
// middle of another function. So each C function is made from the shortest stretch of whole functions that its
// control stays in.

const maxJoined = 100

// withAliasesAsLabels turns each `.set alias, label` into one more label at the same place.
func withAliasesAsLabels(code []line) (made []line) {
	aliases, times := map[string][]line{}, map[string]int{}
	for _, ln := range code {
		if isAssignment(ln) {
			aliases[ln.operands[1]] = append(aliases[ln.operands[1]], line{number: ln.number, label: ln.operands[0]})
			times[ln.operands[0]]++
		}
	}
	isPlaced := map[string]bool{}
	for _, ln := range code {
		names := []line{ln}
		for i := 0; i < len(names) && isNamed(ln.label); i++ {
			for _, alias := range aliases[names[i].label] {
				if times[alias.label] == 1 && !isPlaced[alias.label] {
					isPlaced[alias.label] = true
					names = append(names, alias)
				}
			}
		}
		made = append(made, names...)
	}
	return slices.DeleteFunc(made, func(ln line) bool { return isAssignment(ln) && isPlaced[ln.operands[0]] })
}

// isNamed reports whether a label has a name, and not a number.
func isNamed(label string) bool { return strings.Trim(label, "0123456789") != "" }

// joinFunctions lays the functions' code end to end. Names of one address that have no prototype take that of another.
func (u *unit) joinFunctions() {
	var names []*function // of one address
	for _, f := range u.functions {
		f.start = len(u.code)
		u.code = append(u.code, f.code...)
		names = append(names, f)
		if !slices.ContainsFunc(f.code, isInstruction) {
			continue
		}
		declared := slices.IndexFunc(names, func(f *function) bool { return u.prototypes[f.name] != nil })
		for _, other := range names {
			if declared >= 0 && u.prototypes[other.name] == nil {
				same := *u.prototypes[names[declared].name]
				same.name = other.name
				u.prototypes[other.name] = &same
				u.borrowed = append(u.borrowed, &same)
			}
		}
		names = nil
	}
}

// declarations returns the prototypes that the user has not given, since a function may call one that comes later.
func (u *unit) declarations() (c string) {
	for _, p := range u.borrowed {
		if p.problem == "" {
			c += fmt.Sprintf("%s %s(%s);\n\n", p.result, p.name, cmp.Or(strings.Join(p.params, ", "), "void"))
		}
	}
	return c
}

func isInstruction(ln line) bool { return ln.label == "" && !isLayout(ln.mnemonic) }

// goesOn reports whether the line after an instruction is meant to run next. After a function's last call it is not.
func goesOn(ln line) bool {
	kind := transferOf(ln)
	return kind == branches || kind == fallsThrough && ln.mnemonic != "ud2" && ln.mnemonic != sectionEnd
}

// wholeCode returns the lines that a call of a function may run, from the first that it does.
func (u *unit) wholeCode(f *function) []line {
	first := u.functionAt(f.start)
	last := first
	for todo := []int{first}; len(todo) > 0; todo = todo[1:] {
		for _, at := range u.linesReachedFrom(u.functions[todo[0]]) {
			for other := u.functionAt(at); other < first || other > last; {
				if other < first {
					first--
					todo = append(todo, first)
				} else {
					last++
					todo = append(todo, last)
				}
			}
		}
		if last-first >= maxJoined {
			refuse("it runs on through more than %d functions", maxJoined)
		}
	}
	start, end := u.functions[first].start, u.functions[last].start+len(u.functions[last].code)
	if start == f.start {
		return u.code[start:end]
	}
	return append([]line{{number: f.line, mnemonic: "jmp", operands: []string{f.name}}}, u.code[start:end]...)
}

// functionAt returns the index of the function that has a line of the file's code.
func (u *unit) functionAt(at int) int {
	i, isStart := slices.BinarySearchFunc(u.functions, at, func(f *function, at int) int { return f.start - at })
	if isStart {
		return i
	}
	return i - 1
}

// linesReachedFrom returns the lines of the file's code that a function's start, jumps and end lead to. A jump to a
// function's name is a call, and leads to none.
func (u *unit) linesReachedFrom(f *function) (reached []int) {
	goTo := func(at int) {
		if skipped := slices.IndexFunc(u.code[at:], isInstruction); skipped >= 0 {
			reached = append(reached, at, at+skipped)
		}
	}
	goTo(f.start)
	last := -1
	for i, ln := range f.code {
		if isInstruction(ln) {
			last = i
		}
		kind := transferOf(ln)
		if kind != jumps && kind != branches || len(ln.operands) != 1 {
			continue
		}
		if at := target(f.code, i); at >= 0 {
			goTo(f.start + at)
		} else if u.isFunction(strings.TrimSuffix(ln.operands[0], "@PLT")) {
			continue
		} else if at := target(u.code, f.start+i); at >= 0 {
			goTo(at)
		}
	}
	if last >= 0 && goesOn(f.code[last]) {
		goTo(f.start + last + 1)
	}
	return reached
}
