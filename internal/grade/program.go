package grade

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"transcheck"
	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/ir/interp"
	"transcheck/lang"
)

// Limits on the original's run of one input.
const (
	maxGivenSteps     = 10_000_000
	maxGeneratedSteps = 20_000
	maxCells          = 1 << 23
)

// A programJudge gives a program that is correct for the original the share that it has of the reference's saving in
// the task's cost. It measures that on inputs that the student has not seen.
type programJudge struct {
	task                *Task
	original, reference *transcheck.File
	cases               []*testCase
	cost                Cost
	scored              []run
	before, target      int64 // the costs of the original and of the reference
}

type testCase struct {
	input *interp.Input
	name  string // of its file, if it is hidden
	want  *interp.Result
}

func newProgramJudge(t *Task) (_ judge, err error) {
	if err := t.checkCost(); err != nil {
		return nil, err
	}
	j := &programJudge{task: t}
	if j.original, err = j.readOwn(t.Original); err != nil {
		return nil, err
	}
	if j.reference, err = j.readOwn(t.Reference); err != nil {
		return nil, err
	}
	return j, t.eachGiven(func(source *ir.Source, isHidden bool) error {
		in, err := interp.ParseInput(source, j.original.Program())
		c := &testCase{input: in}
		if isHidden {
			c.name = source.Name
		}
		j.cases = append(j.cases, c)
		return err
	})
}

func (j *programJudge) readOwn(name string) (*transcheck.File, error) {
	file, err := j.task.open(name)
	if err != nil {
		return nil, err
	}
	return j.read(file)
}

// read takes a program in the original's language, since the costs of different languages do not compare.
func (j *programJudge) read(file *answer) (*transcheck.File, error) {
	source := *file.Source
	source.Name = filepath.Base(source.Name)
	read, err := transcheck.Parse(&source, transcheck.LoadOptions{Options: lang.Options{StandAlone: true}})
	if err == nil && j.original != nil && read.Language != j.original.Language {
		err = fmt.Errorf("%s is not in the language of %s", source.Name, filepath.Base(j.task.Original))
	}
	return read, err
}

// A candidate is a program to score: a file, or a mutant of one.
type candidate struct {
	graphs *ir.Program
	native lang.File // if the language has a machine of its own, what that runs
}

func candidateOf(file *transcheck.File) candidate {
	c := candidate{graphs: file.Program()}
	if file.Language.OwnMachine {
		c.native = file.File
	}
	return c
}

// rewritten returns the candidate with other graphs.
func (c candidate) rewritten(graphs *ir.Program) (candidate, error) {
	if c.native == nil {
		return candidate{graphs: graphs}, nil
	}
	written, err := c.native.Write(graphs, nil)
	if err != nil {
		return candidate{}, err
	}
	native, err := c.native.ReadBack(written)
	return candidate{graphs, native}, err
}

func (j *programJudge) prepare(ctx context.Context) error {
	prog := j.original.Program()
	prog.Source.Name = "the original"
	machine, seed := interp.Compile(prog), j.task.assignment.Seed
	var generated []*testCase
	for _, fn := range entryPoints(prog) {
		runs := validRuns(ctx, machine, fn, seed, j.task.Generated, maxGeneratedSteps)
		scored := runs
		if j.task.Cost == Misses {
			scored = largeRun(ctx, machine, fn, seed)
			runs = append(runs, scored...)
		}
		if len(j.task.Hidden) == 0 {
			j.scored = append(j.scored, scored...)
		}
		for _, r := range runs {
			generated = append(generated, &testCase{input: r.input})
		}
	}
	j.cases = append(generated, j.cases...) // those that may be shown come first
	for _, c := range j.cases {
		c.input.Stubs = true
		c.want = machine.Run(ctx, c.input, interp.Options{Steps: maxGivenSteps, Cells: maxCells})
		if c.want.Status != interp.OK {
			return fmt.Errorf("the original does not end well on %s: %s", c.input, c.want.Cause)
		}
		if c.name != "" {
			j.scored = append(j.scored, run{c.input, c.want.Steps})
		}
	}
	if fault := j.runCases(ctx, candidateOf(j.reference)); fault != nil {
		return fmt.Errorf("the reference earns nothing: %s", fault.summary)
	}
	return j.chooseCost(ctx)
}

// chooseCost measures the original and the reference. A task that names no cost is marked by operations, or by steps if
// the reference saves only copies.
func (j *programJudge) chooseCost(ctx context.Context) error {
	choices := []Cost{Operations, Steps}
	if j.task.Cost != "" {
		choices = []Cost{j.task.Cost}
	}
	for _, j.cost = range choices {
		before, _ := j.cost.measure(ctx, candidateOf(j.original), j.scored) // its graphs have ended well on these
		target, err := j.cost.measure(ctx, candidateOf(j.reference), j.scored)
		if err != nil {
			return fmt.Errorf("the reference earns nothing: %w", err)
		}
		j.before, j.target = before.total, target.total
		if j.target < j.before {
			return nil
		}
	}
	return fmt.Errorf("the reference takes no fewer %s than the original, on the inputs that are scored", units[j.cost])
}

func (j *programJudge) judge(ctx context.Context, file *answer) *verdict {
	read, err := j.read(file)
	if err != nil {
		return unreadable(err)
	}
	return j.score(ctx, candidateOf(read))
}

func (j *programJudge) score(ctx context.Context, program candidate) *verdict {
	tested, err := equiv.Test(ctx, j.original.Program(), program.graphs, equiv.Options{Seed: j.task.assignment.Seed, Thorough: true})
	if err != nil {
		return unreadable(err)
	}
	if d := tested.Difference; d != nil {
		if name := j.unknownCallee(d.Next[equiv.New]); name != "" {
			return &verdict{status: Review, summary: "not graded: it calls " + name + ", which has no model"}
		}
		return differs(append([]string{"input: " + d.Input.String()}, d.Lines()...)...)
	}
	if tested.Doubtful != nil {
		return undecided(tested)
	}
	if program.native != nil {
		if err := j.original.Confirm(ctx, program.native, lang.ConfirmOptions{Seed: j.task.assignment.Seed}); err != nil {
			return differs(err.Error())
		}
	}
	if fault := j.runCases(ctx, program); fault != nil {
		return fault
	}
	measured, err := j.cost.measure(ctx, program, j.scored)
	if err != nil {
		return differs(err.Error())
	}
	v := earned(shareOf(j.before, j.target, measured.total), fmt.Sprintf(
		"correct in all tests, and takes %d %s; the original takes %d, and full marks need %d",
		measured.total, units[j.cost], j.before, enoughFor(j.before, j.target)))
	if tested.Verdict == equiv.Unknown && v.share > 0 {
		return undecided(tested)
	}
	return v
}

// unknownCallee returns the outside function that an event calls, if the original does not call it: it may do just
// what is needed, as qsort might. The event may be nil.
func (j *programJudge) unknownCallee(e *interp.Event) string {
	if e == nil || e.Call == nil {
		return ""
	}
	name := e.Call.Callee.Name
	if slices.ContainsFunc(j.original.Program().Opaques, func(sig *ir.Signature) bool { return sig.Name == name }) {
		return ""
	}
	return name
}

func undecided(tested *equiv.Result) *verdict {
	return &verdict{status: Review, summary: "not graded: tests cannot tell whether it is correct", details: []string{tested.Reason}}
}

func differs(details ...string) *verdict {
	return earned(0, "incorrect: it does not do what the original does", details...)
}

// runCases returns what is wrong with a program on the first case that it fails, or nil.
func (j *programJudge) runCases(ctx context.Context, program candidate) *verdict {
	machine := interp.Compile(program.graphs)
	var same diff.Comparer
	for _, c := range j.cases {
		if fn := program.graphs.Func(c.input.Func.Name); fn == nil || !same.SameSignature(c.input.Func, fn.Signature) {
			return differs("it has no function " + c.input.Func.Name + " with the original's types")
		}
		got := machine.Run(ctx, c.input, interp.Options{Steps: slack(c.want.Steps), Cells: 2 * maxCells})
		if fault := c.compare(got); fault != nil {
			return fault
		}
		if _, err := program.nativeSteps(ctx, []run{{c.input, c.want.Steps}}); err != nil {
			return c.about(differs(err.Error()))
		}
	}
	return nil
}

// compare returns what is wrong with a run of the case, or nil.
func (c *testCase) compare(got *interp.Result) *verdict {
	switch {
	case got.Status == interp.Fault:
		return c.about(differs("it faults: " + got.Cause))
	case got.Bound == interp.OutOfSteps:
		return c.about(earned(0, "it takes many times the original's steps, or does not end"))
	case got.Status != interp.OK:
		return c.about(&verdict{status: Review, summary: "not graded: a run meets a limit", details: []string{got.Cause}})
	}
	what, _, _ := interp.FirstVisibleChange(c.want, got)
	switch {
	case what == "" && slices.EqualFunc(c.want.Events, got.Events, interp.Event.Same):
		return nil
	case c.want.Unmodelled != nil || got.Unmodelled != nil || max(c.want.Addresses, got.Addresses) == interp.UsedAddresses:
		return c.about(&verdict{status: Review, summary: "not graded: it differs, perhaps only in code that has no model"})
	}
	return c.about(differs("its output, its result or its arrays differ"))
}

// about adds the case to a verdict or, if that is hidden, takes away the details.
func (c *testCase) about(v *verdict) *verdict {
	if c.name != "" {
		v.details, v.note = []string{"only a hidden input shows this"}, "on "+c.name
	} else {
		v.details = append([]string{"input: " + c.input.String()}, v.details...)
	}
	return v
}

// check takes as mutants the original, and the reference without each of its first few assignments and writes.
func (j *programJudge) check(ctx context.Context) (*verdict, []Mutant) {
	const most = 12
	none := func() *flaw { return nil }
	mutants := []Mutant{j.task.mutant("as the original is", j.score(ctx, candidateOf(j.original)), none)}
	for i, fn := range j.reference.Program().Funcs {
		for n := range fn.All() {
			if n.Kind != ir.Assign && n.Kind != ir.Write || len(mutants) > most {
				continue
			}
			graphs := j.reference.Program().Clone()
			graphs.Funcs[i].Nodes[n.ID].Stmt = ir.Stmt{Kind: ir.Skip}
			mutated, err := candidateOf(j.reference).rewritten(graphs)
			if cmp.Or(err, ctx.Err()) == nil {
				mutants = append(mutants, j.task.mutant("without "+place(fn, n), j.score(ctx, mutated), none))
			}
		}
	}
	return j.score(ctx, candidateOf(j.reference)), mutants
}
