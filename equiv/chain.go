package equiv

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/diff"
)

// Correctness is transitive, so a function that was rewritten in several steps may be proved as a chain of them. Each
// link is far easier than the whole, but there may be hundreds. So the whole is tried first, and the chains then get
// no more of the solver's work than that took.

// A History tells how rules made the new program of the old.
type History interface {
	// IsGiven reports whether the new version of a function is known to be correct, if all that it calls is.
	IsGiven(funcs [2]*ir.Func) bool
	// Versions returns for each of some functions of the old program the versions that it went through.
	Versions(funcs []*ir.Func) [][]Version
}

// A Version is a rewritten clone of a function of the old program.
type Version struct {
	Func  *ir.Func
	Label string // the rewrite that made it, for messages
	Given bool   // it is known to be correct for the version before it
}

const byRules = "by the proofs of the rules"

// proveByChains tries a chain for each changed function that has no proof yet.
func (s *search) proveByChains(client *smt.Client) {
	const leastWork = 500
	var open []*target
	var funcs []*ir.Func
	for _, t := range s.targets {
		if t.Verdict != Proved && t.unknown == "" {
			open = append(open, t)
			funcs = append(funcs, t.Funcs[Old])
		}
	}
	if len(open) == 0 || s.over() {
		return
	}
	if client != nil {
		client.MostWork = 2*client.Work + leastWork
	}
	for i, versions := range s.options.History.Versions(funcs) {
		c := &chain{search: s, client: client, target: open[i], proved: funcs[i]}
		c.prove(versions)
	}
}

// A chain is the proof of one function, so far.
type chain struct {
	search *search
	client *smt.Client // nil if there is no solver
	target *target
	proved *ir.Func // the latest version that is known to be correct
	links  int      // that the solver has proved
	broken string   // why the first version after that one is not, if a link to it was refused
}

func (c *chain) prove(versions []Version) {
	t := c.target
	previous := c.proved
	for len(versions) > 0 {
		count := 1
		if versions[0].Given && c.proved == previous {
			c.proved = versions[0].Func
		} else {
			for count < len(versions) && !versions[count].Given {
				count++
			}
			c.advance(versions[:count])
		}
		previous, versions = versions[count-1].Func, versions[count:]
	}
	switch {
	case c.proved == t.Funcs[Old] || c.link(t.Funcs[New], c.search.progs[New]) != "":
		if c.broken != "" && !c.client.IsSpent() {
			t.Unproved = c.broken
		}
	case c.links == 0:
		t.Verdict, t.Unproved, t.Method = Proved, "", byRules
	default:
		t.Verdict, t.Unproved, t.Method = Proved, "", "in "+words.Count(c.links, "step")
	}
}

// advance proves the last of some versions if it can, and otherwise each half of them. A version that cannot be proved
// does not end the chain: some rewrites are right only together with the next.
func (c *chain) advance(versions []Version) {
	last := versions[len(versions)-1]
	switch why := c.link(last.Func, withFunc(c.search.progs[Old], last.Func)); {
	case why == "":
		c.proved = last.Func
		c.broken = ""
	case len(versions) > 1:
		c.advance(versions[:len(versions)/2])
		c.advance(versions[len(versions)/2:])
	case c.broken == "":
		c.broken = last.Label + ": " + why
	}
}

// link proves a function of a program correct for c.proved, or says why not. It takes the callees on trust.
func (c *chain) link(fn *ir.Func, prog *ir.Program) (why string) {
	funcs := [2]*ir.Func{c.proved, fn}
	switch {
	case new(diff.Comparer).Identical(c.proved, fn):
		return ""
	case c.proved == c.target.Funcs[Old] && new(diff.Comparer).Identical(fn, c.target.Funcs[New]):
		return cmp.Or(c.target.Unproved, "no proof was tried")
	case c.client.IsSpent() || fn.Verify() != nil:
		return "no proof was tried"
	}
	progs := [2]*ir.Program{withFunc(c.search.progs[Old], c.proved), prog}
	t := newTarget(funcs, true)
	s := searchOf(c.search.ctx, &scope{symbols: &symbols{progs: progs}, targets: []*target{t}}, c.search.options)
	s.test(s.targets, linking, 0)
	c.client.Work += s.spent / stepsPerWork
	if s.found != nil {
		return fmt.Sprintf("it changes what the program does on the input %s", abbreviated(s.found.Input.String()))
	}
	s.proveFunc(t, c.client, symbolic.NewCallees(progs), false)
	if t.Verdict != Proved {
		return t.Unproved
	}
	c.links++
	return ""
}

// stepsPerWork is how many steps of the interpreter take about as long as a unit of the solver's work.
const stepsPerWork = 5000

// withFunc returns a program that has another version of one function.
func withFunc(prog *ir.Program, fn *ir.Func) *ir.Program {
	made := *prog
	made.Funcs = slices.Clone(prog.Funcs)
	made.Funcs[fn.Index] = fn
	return &made
}
