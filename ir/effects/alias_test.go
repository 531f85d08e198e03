package effects_test

import (
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
)

const memory = `
struct pair { x: int32, y: int32, weight: float }
global open: int32
global errno: int32
static global hidden: int32
static global shown: int32
global handle: *int32 = &shown
const table: [2]int32 = {1, 2}
func malloc -> *void library
func memset -> *void library
func strlen -> u64 library
func exit library
func outside opaque "it is defined elsewhere"
func count() { hidden := hidden + 1 }
func twice() { count(); count() }
func square(x: int32) -> int32 { var own: [2]int32; p := &own[0]; p[1] := x; return p[1] * x }
func clear(p: *int32) { *p := 0 }
func escapes() { outside() }
func f(m: int32, a: *int32, b: *int32, only: restrict *int32, real: *float, bytes: *u8, r: *pair, q: *pair,
       rows: **int32, grid: *[m]float) {
  var local: [2]int32; var lent: [2]int32; var s: pair; var x: int32; var u: int32 unset
  inner := &local[1]; derived := &only[1]; raw := malloc(u64(8)); made := raw as *int32
  outside(&lent[0])
`

// lastTwo returns the aliases of a function over all sorts of memory, and its last two statements.
func lastTwo(statements string) (aliases *effects.Aliases, first, second ir.Stmt) {
	f := randprog.Parse(memory + statements + "\n}").Func("f")
	last := f.Before(f.Exit)
	return effects.AliasesIn(f), f.Before(last).Stmt, last.Stmt
}

func TestWhatAStatementDisturbs(t *testing.T) {
	for statement, c := range map[string]struct{ disturbs, spares []string }{
		"a[0] := 1": {
			[]string{"b[1]", "open", "shown", "r.x", "rows[0][0]", "real[0]"},
			[]string{"hidden", "table[0]", "only[0]", "derived[0]", "local[0]", "lent[0]", "made[0]", "s.x", "a == b"},
		},
		"only[0] := 1":    {[]string{"derived[0]", "*only"}, []string{"a[0]", "open", "rows[0][0]"}},
		"real[0] := 1.0":  {[]string{"a[0]", "r.weight"}, []string{"open", "lent[0]"}},
		"bytes[0] := 1":   {[]string{"open", "real[0]"}, []string{"hidden"}},
		"r.x := 1":        {[]string{"q.x", "a[0]"}, []string{"q.y", "r.y", "s.x"}},
		"s.x := 1":        {[]string{"s.x"}, []string{"s.y", "r.x", "a[0]"}},
		"*r := s":         {[]string{"q.y"}, []string{"s.y"}},
		"inner[0] := 1":   {[]string{"local[0]"}, []string{"lent[0]", "a[0]", "open"}},
		"rows[0][0] := 1": {[]string{"lent[0]", "a[0]"}, []string{"local[0]", "made[0]", "only[0]"}},
		"open := 1":       {[]string{"a[0]", "bytes[0]"}, []string{"real[0]", "made[0]", "only[0]"}},
		"m := 1":          {[]string{"grid[0][0]", "&grid[1] == grid"}, []string{"a[0]"}},

		"outside()":                     {[]string{"lent[0]", "hidden", "a[0]", "&a[1] == b"}, []string{"local[0]", "made[0]", "table[0]"}},
		"rows[0] := derived; outside()": {[]string{"only[0]"}, nil},
		"escapes()":                     {[]string{"open", "a[0]"}, nil},
		"twice()":                       {[]string{"hidden"}, []string{"open", "a[0]", "lent[0]"}},
		"x := square(2)":                {[]string{"x"}, []string{"open", "hidden", "a[0]"}},
		"clear(a)":                      {[]string{"open", "b[0]"}, []string{"hidden", "local[0]"}},
		"memset(inner, 0, u64(4))":      {[]string{"local[0]"}, []string{"a[0]", "open"}},
		"size := strlen(bytes)":         {nil, []string{"bytes[0]", "open"}},
		"raw := malloc(u64(4))":         {[]string{"errno", "a[0]"}, []string{"open", "real[0]"}},

		"var local: [2]int32 unset": {[]string{"inner == a", "&local[0] == a", "*inner"}, []string{"a == b"}},
	} {
		for want, expressions := range map[bool][]string{false: c.disturbs, true: c.spares} {
			for _, e := range expressions {
				aliases, s, read := lastTwo(statement + "; write " + e)
				if aliases.Transparent(s, read.Src) != want {
					t.Errorf("at `%s`, trans(%s) is not %v", statement, e, want)
				}
			}
		}
	}
}

func lastAccess(s ir.Stmt) (last effects.Access) {
	for a := range effects.Accesses(s) {
		last = a
	}
	return last
}

func TestTypesTellOnlyAWriteFromALaterRead(t *testing.T) {
	aliases, store, load := lastTwo("real[0] := 2.5; write a[0]")
	write, read := lastAccess(store), lastAccess(load)
	if aliases.MayAlias(write, read) || !aliases.MayAlias(read, write) || aliases.MayAlias(read, read) {
		t.Error("only the load and a later store may alias")
	}
}

func TestUsesOfGlobals(t *testing.T) {
	for statement, want := range map[string]string{
		"write a[0]": "open", "twice()": "hidden", "exit(0)": "open hidden", "x := square(1)": "", "write real[0]": "",
	} {
		aliases, named, s := lastTwo("write open + hidden; " + statement)
		got := ""
		effects.EachUsed(named, func(v *ir.Var) {
			if aliases.Uses(s, v) {
				got += " " + v.Name
			}
		})
		if got != " "+want && got != want {
			t.Errorf("`%s` uses %q, want %q", statement, got, want)
		}
	}
}

func TestSafeOnTheNewForms(t *testing.T) {
	for e, want := range map[string][2]bool{ // as it is, and but for overflow
		"x + 1": {false, true}, "x / -1": {false, true}, "x / 2": {true, true}, "min(x, open)": {true, true},
		"int(x) * x": {true, true}, "int32(int(x) * x)": {}, "int32(u8(x))": {true, true}, "int32(u32(x))": {},
		"u": {}, "s.x": {}, "within(x, 0, 31)": {}, "a < b": {}, "a - b": {}, "a == b": {true, true},
		"&table[1] == a": {true, true}, "&s.x == a": {true, true}, "&a[1] == b": {}, "&table[x] == a": {},
	} {
		_, _, s := lastTwo("write " + e)
		if got := [2]bool{effects.Safe(s.Src), effects.SafeButForOverflow(s.Src)}; got != want {
			t.Errorf("%s: got %v, want %v", e, got, want)
		}
	}
}

// A touch is an access that a run has made, with its bytes.
type touch struct {
	effects.Access
	start, end uint64
}

// A runCheck holds the answers for one function against a run of it.
type runCheck struct {
	*testing.T
	prog    *ir.Program
	aliases *effects.Aliases
	reads   []*ir.Expr // all that the function reads

	touches        []touch
	kept           map[*ir.Expr]interp.Value // what the last node was said to leave alone
	overlaps, held int
}

func (c *runCheck) observe(s *interp.State) {
	for e, was := range c.kept {
		c.held++
		if is, ok := s.Eval(e); !ok || !is.Same(was) {
			c.Fatalf("`%s` changed before node %s\n%s", e, s.Node.Name(), c.prog.Source.Text)
		}
	}
	clear(c.kept)
	if s.Node.Kind == ir.Exit {
		c.touches = nil
		return
	}
	for _, e := range c.reads {
		if value, ok := s.Eval(e); ok && c.aliases.Transparent(s.Node.Stmt, e) {
			c.kept[e] = value
		}
	}
	for a := range effects.Accesses(s.Node.Stmt) {
		if a.Form == effects.Place && a.Mode != effects.Address && !a.Possible && s.Node.Kind != ir.Declare {
			c.touch(s, a)
		}
	}
}

func (c *runCheck) touch(s *interp.State, a effects.Access) {
	start, ok := s.Locate(a.Ref)
	if !ok {
		return
	}
	size, _ := a.Ref.Type.Size()
	now := touch{a, start, start + uint64(size)}
	for _, old := range c.touches {
		if old.start < now.end && now.start < old.end && (old.Changes() || now.Changes()) {
			c.overlaps++
			if !c.aliases.MayAlias(old.Access, a) {
				c.Fatalf("`%s` and `%s` overlap\n%s", old.Ref, a.Ref, c.prog.Source.Text)
			}
		}
	}
	c.touches = append(c.touches, now)
}

func TestAnswersHoldOnRuns(t *testing.T) {
	overlaps, held := 0, 0
	for seed := range uint64(150) {
		prog := randprog.Parse(randprog.Memory(20, seed))
		work := prog.Func("work")
		c := &runCheck{T: t, prog: prog, aliases: effects.AliasesIn(work), kept: map[*ir.Expr]interp.Value{}}
		for n := range work.All() {
			effects.EachComputed(n.Stmt, func(e *ir.Expr) {
				if e.Op != ir.OpConst && e.Type.IsScalar() {
					c.reads = append(c.reads, e)
				}
			})
		}
		in := &interp.Input{Func: prog.Func("main").Signature, Args: []interp.Arg{{Bits: 2}}}
		interp.Compile(prog).Run(t.Context(), in, interp.Options{Observe: func(s *interp.State) {
			if s.Func == work {
				c.observe(s)
			}
		}})
		overlaps, held = overlaps+c.overlaps, held+c.held
	}
	if overlaps < 1000 || held < 1000 {
		t.Errorf("the runs had only %d overlaps, and kept %d values", overlaps, held)
	}
}
