package refute

import (
	"bytes"
	"context"
	"slices"

	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/prove/gen"
)

// A Counterexample is a program that a rule breaks.
type Counterexample struct {
	Before, After *ir.Program
	Difference    *equiv.Difference
	Set           map[string]string // the metavariables that do not have their defaults
	AtOnce        bool              // After is what `all` gives

	seed   uint64 // of the inputs that showed it
	budget int    // steps that are enough to show it
}

// maxNodes is the size of a counterexample at which the search stops looking for a smaller one.
const maxNodes = 15

// A symptom is how a counterexample shows that the new program is wrong.
type symptom uint8

// The symptoms, from the easiest to see to the hardest.
const (
	wrongValue   symptom = iota // both programs write, and not the same
	wrongOutcome                // the events differ in another way, or the result or the memory does
	fault
	endlessRun
)

func (c *Counterexample) symptom() symptom {
	isWrite := func(e *interp.Event) bool { return e != nil && e.Node.Kind == ir.Write }
	switch d := c.Difference; {
	case d.Kind == equiv.Faults:
		return fault
	case d.Kind == equiv.RunsOn:
		return endlessRun
	case isWrite(d.Next[equiv.Old]) && isWrite(d.Next[equiv.New]):
		return wrongValue
	}
	return wrongOutcome
}

// IsFinal reports whether a longer search would find no counterexample that is much better.
func (c *Counterexample) IsFinal() bool { return c.isGood() && c.isPlain() }

func (c *Counterexample) isGood() bool { return c != nil && c.ends() && gen.Size(c.Before) <= maxNodes }

func (c *Counterexample) ends() bool { return c.Difference.Runs[equiv.Old].Status == interp.OK }

// isPlain reports whether c is easy to follow: it has no sized type, and no pointer is a part of its outcome.
func (c *Counterexample) isPlain() bool {
	main := c.Before.Funcs[0]
	return gen.Used(c.Before)&gen.Sized == 0 && (main.Result == nil || main.Result.Kind != ir.Pointer) &&
		!slices.ContainsFunc(main.Params, func(v *ir.Var) bool {
			return v.Type.Elem != nil && v.Type.Elem.Element().Kind == ir.Pointer
		})
}

func (c *Counterexample) isBetterThan(other *Counterexample) bool {
	switch {
	case other == nil:
		return true
	case c.ends() != other.ends():
		return c.ends()
	case c.isPlain() != other.isPlain():
		return c.isPlain()
	case c.symptom() != other.symptom() && c.isGood() && other.isGood():
		return c.symptom() < other.symptom()
	}
	return gen.Size(c.Before) < gen.Size(other.Before)
}

// mayImproveOn reports whether c is worth shrinking, given the best counterexample so far.
func (c *Counterexample) mayImproveOn(best *Counterexample) bool {
	switch {
	case best == nil:
		return true
	case !c.ends():
		return false
	case best.IsFinal():
		return c.isPlain() && c.symptom() < best.symptom()
	}
	return c.isPlain() || !best.isGood()
}

// Shrink returns a small counterexample that is as good as c, or nil if c shows no difference with a larger budget.
// Where one more `write` makes it print a wrong value, it has that.
func (w *Strategy) Shrink(ctx context.Context, c *Counterexample) *Counterexample {
	holds := func(prog *ir.Program) bool {
		smaller := w.retry(ctx, c, prog)
		if smaller == nil || smaller.symptom() > c.symptom() {
			return false
		}
		c = smaller
		return true
	}
	const tries = 400
	gen.Shrink(c.Before, tries, holds)
	if printing := w.withWrite(ctx, c); printing != nil {
		c = printing
		gen.Shrink(c.Before, tries/2, holds)
	}
	return c.confirm(ctx)
}

// retry returns the counterexample that a variant of c's program gives, if it ends and is plain wherever c does and is.
func (w *Strategy) retry(ctx context.Context, c *Counterexample, prog *ir.Program) *Counterexample {
	found := w.try(ctx, prog, equiv.Options{Seed: c.seed, Budget: c.budget, Patience: patience}).Counterexample
	if found == nil || c.ends() && !found.ends() || c.isPlain() && !found.isPlain() {
		return nil
	}
	return found
}

// withWrite returns c with a last statement that prints a wrong value: the element that differs, or a variable. It
// returns nil if c prints one already, or cannot be made to.
func (w *Strategy) withWrite(ctx context.Context, c *Counterexample) *Counterexample {
	if c.symptom() != wrongOutcome || !c.ends() {
		return nil
	}
	var places []string
	if d := c.Difference; d.Kind == equiv.Outcome {
		place, _, _ := interp.FirstChange(d.Runs[equiv.Old], d.Runs[equiv.New])
		places = append(places, place)
	}
	for _, v := range c.Before.Funcs[0].Vars {
		places = append(places, v.Name)
	}
	for _, place := range places { // the parser refuses those that are not numbers
		source := bytes.Replace(text.Format(c.Before), []byte("\n}\n"), []byte("\n  write "+place+"\n}\n"), 1)
		prog, err := text.Parse(&ir.Source{Name: c.Before.Source.Name, Text: source})
		if err != nil {
			continue
		}
		if found := w.retry(ctx, c, prog); found != nil && found.symptom() == wrongValue {
			return found
		}
	}
	return nil
}

// confirm tests c again with full patience, on its new program as printed, so that the difference cites the right
// lines. It returns nil if that finds none.
func (c *Counterexample) confirm(ctx context.Context) *Counterexample {
	after, err := text.Parse(&ir.Source{Name: "after", Text: text.Format(c.After)})
	if err != nil {
		return nil
	}
	tested, err := equiv.Test(ctx, c.Before, after, equiv.Options{Seed: c.seed, Budget: 4 * c.budget})
	if err != nil || tested.Difference == nil || !isConclusive(tested.Difference) {
		return nil
	}
	c.After, c.Difference = after, tested.Difference
	return c
}
