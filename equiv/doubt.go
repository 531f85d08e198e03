package equiv

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/ir/libc"
)

// Two runs may differ though the programs do not: the interpreter makes up what it has no model for, and an input may
// be one that no caller can give. Such a difference is doubtful. The search goes on for a better one, and if there is
// none the verdict is unknown.

// A doubt says what a difference rests on.
type doubt struct {
	why string // it fits after "differ, but"
	// isAboutStatics says that a series of calls might settle it.
	isAboutStatics bool
}

// scrutinize returns a finding as it is if the difference rests on no guess, and otherwise a weaker one.
func (c *comparer) scrutinize(found finding, d *Difference, steps int) (finding, *Difference) {
	if name := c.memory.givenStatic(d.Input); name != "" {
		in := c.memory.withInitialStatics(d.Input)
		if now, fresh := c.compare(d.target, in, inputs.Refit(in), steps); now >= suspect {
			return now, fresh
		}
		d.doubt = doubt{why: "only for values of " + name + " that no series of calls was found to bring about", isAboutStatics: true}
		found = doubtful
	}
	if c.isExcused(d) {
		return inconclusive, nil
	}
	if guess := c.guessIn(d, steps); guess.why != "" {
		d.doubt = guess
		return doubtful, d
	}
	if found != doubtful && !d.isVisible() {
		what, _, _ := d.firstChange()
		d.doubt = doubt{why: "only in what " + what + " holds at the end, and no later call was found to show that", isAboutStatics: true}
		return doubtful, d
	}
	return found, d
}

// isVisible reports whether the runs differ in more than what they leave in statics.
func (d *Difference) isVisible() bool {
	if d.Kind != Outcome {
		return true
	}
	what, _, _ := interp.FirstVisibleChange(d.Runs[Old], d.Runs[New])
	return what != ""
}

// isExcused reports whether the input may be one about which nothing is asked of the new program.
func (c *comparer) isExcused(d *Difference) bool {
	old := d.Runs[Old]
	if old.RestrictShared {
		d.target.excuse = "the original passes pointers into one object to a restrict parameter, which may be undefined"
	}
	return hasMisplacedStructure(d.Input) || old.RestrictShared || old.OutOfHeap && !d.Runs[New].OutOfHeap // the original's allocation need not have failed
}

// hasMisplacedStructure reports whether a pointer to a structure leads into the middle of one of that same type.
func hasMisplacedStructure(in *interp.Input) bool {
	return slices.ContainsFunc(in.Func.Params, func(v *ir.Var) bool {
		if v.Type.Kind != ir.Pointer || v.Type.Elem == nil || v.Type.Elem.Kind != ir.Struct || in.Args[v.ID].Bits == 0 {
			return false
		}
		k, offset := interp.Target(in.Args[v.ID].Bits)
		size, _ := v.Type.Elem.Size()
		return 0 <= k && k < len(in.Cells) && size > 0 && int64(offset)%size != 0 && v.Type.Elem.Same(in.Cells[k].Type)
	})
}

// guessIn returns what the interpreter has guessed that may account for a difference, if anything.
func (c *comparer) guessIn(d *Difference, steps int) doubt {
	for side, run := range d.Runs {
		switch {
		case run.Unmodelled != nil:
			return doubt{why: "that may rest on code that has no model: " + run.Unmodelled.Opaque}
		case run.Addresses == interp.UsedAddresses:
			return doubt{why: "that may rest on addresses as numbers"}
		case run.MathError != 0 && c.memory.byName[libc.Errno][1-side] != nil:
			return doubt{why: "that may rest on errno, which only one of the programs names"}
		case d.Next[side] != nil && d.Next[side].Call != nil && c.progs[1-side].Func(d.Next[side].Call.Callee.Name) != nil:
			return doubt{why: "that rests on " + d.Next[side].Call.Callee.Name + ", which only one of the programs defines"}
		}
	}
	switch {
	case d.Kind == Events && d.Next[Old] != nil && d.Next[New] != nil && d.Next[Old].MayBeSame(*d.Next[New]):
		return doubt{why: "perhaps only in memory that the original leaves unset"}
	case d.restsOnLibrary() != "":
		return doubt{why: "that may rest on " + d.restsOnLibrary() + ", a function of the C library that has no model"}
	case c.mayRestOnRenaming(d):
		return doubt{why: "that may rest on the address of a function that has another name in the new program"}
	case c.mayRestOnCaveat(d.target):
		return doubt{why: "the original may mean more than its graph does"}
	case (d.Runs[Old].Inexact || d.Runs[New].Inexact) && c.restsOnRounding(d, steps):
		return doubt{why: "that may rest on the last bit of a function of <math.h>, which depends on the library"}
	}
	return doubt{}
}

// differInErrno reports whether, at the end or at a call to another file, two runs differ in an errno that neither
// program names.
func (c *comparer) differInErrno(runs [2]*interp.Result) bool {
	old, version := runs[Old], runs[New]
	if old.Status != interp.OK || old.MathError == 0 && version.MathError == 0 || !c.progs[Old].Limits.SetsErrno {
		return false
	}
	if named := c.memory.byName[libc.Errno]; named[Old] != nil || named[New] != nil {
		return false
	}
	return old.CallsBeforeMathError != version.CallsBeforeMathError ||
		old.MathError != version.MathError && old.Ending == interp.Returned
}

// mayRestOnRenaming reports whether the runs may have handed out one function under two names.
func (c *comparer) mayRestOnRenaming(d *Difference) bool {
	var shown string
	if d.Kind == Outcome {
		_, shown, _ = d.firstChange()
	}
	return slices.ContainsFunc(c.all, func(s *symbol) bool {
		return s.addressTaken && !s.isPair && (d.callsAlike() || strings.HasSuffix(shown, " "+s.name))
	})
}

// mayRestOnCaveat reports whether the new program has settled something that the old one left to the compiler, in a
// function that t uses. It may then have chosen another meaning than the graph did.
func (c *comparer) mayRestOnCaveat(t *target) bool {
	settled := c.where(func(s *symbol) bool {
		old, version := s.funcs[Old], s.funcs[New]
		return old != nil && len(old.Caveats) > 0 && (version == nil || len(version.Caveats) < len(old.Caveats))
	})
	if len(settled) == 0 {
		return false
	}
	return slices.ContainsFunc(c.where(func(s *symbol) bool { return s.target == t }), func(s *symbol) bool {
		return c.usersOf(settled...)[s.id]
	})
}

// restsOnRounding reports whether a difference goes away, or moves, with a library that rounds a little otherwise.
func (c *comparer) restsOnRounding(d *Difference, steps int) bool {
	events, last := slices.Clone(c.events), c.last
	defer func() { c.nudge, c.events, c.last = 0, events, last }()
	for _, nudge := range [...]int{1, -1, 2, -2} {
		c.nudge = nudge
		found, nudged := c.runBoth(d.target, d.Input.Clone(), interp.Options{}, steps)
		if found < suspect || nudged.place() != d.place() {
			return true
		}
	}
	return false
}

// A place is where two runs first differ.
type place struct {
	kind   Kind
	agreed int
	part   string // of the outcome
}

func (d *Difference) place() place {
	p := place{kind: d.Kind, agreed: d.Agreed}
	if d.Kind == Outcome {
		p.part, _, _ = d.firstChange()
	}
	return p
}

// noteDoubt keeps the first doubt.
func (t *target) noteDoubt(d *Difference) {
	t.needsHistories = t.needsHistories || d.doubt.isAboutStatics
	if t.doubtful == nil {
		t.doubtful = d
		t.ambiguity = "differ, but " + d.doubt.why
	}
}
