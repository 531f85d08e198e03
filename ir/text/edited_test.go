package text_test

import (
	"slices"
	"testing"

	"transcheck/ir"
	"transcheck/ir/text"
)

// An editor makes edits by the names of nodes, with statements as text.
type editor struct {
	t *testing.T
	*ir.Func
}

func (e editor) node(name string) *ir.Node {
	for _, n := range e.Nodes {
		if n.Name() == name {
			return n
		}
	}
	e.t.Fatalf("no node %s", name)
	return nil
}

// stmt reads a simple statement or `if e` over the function's variables.
func (e editor) stmt(source string) (s ir.Stmt) {
	p := text.NewParser(&ir.Source{Text: []byte(source)})
	p.Resolve = func(name text.Token) *ir.Var {
		return e.Vars[slices.IndexFunc(e.Vars, func(v *ir.Var) bool { return v.Name == name.Text })]
	}
	err := p.Try(func() {
		if p.Next(); p.Take("if") {
			s = ir.Stmt{Kind: ir.Cond, Src: p.Expr()}
		} else {
			s = p.Simple()
		}
	})
	if err == nil {
		s, err = ir.CheckStmt(e.Signature, s)
	}
	if err != nil {
		e.t.Fatal(err)
	}
	return s
}

func (e editor) replace(name, text string) { e.node(name).Stmt = e.stmt(text) }

func (e editor) remove(names ...string) {
	for _, name := range names {
		e.Remove(e.node(name), e.node(name).Succ[0])
	}
}

// split puts a statement on an edge, and after some node in source order.
func (e editor) split(from string, slot int, text string, after *ir.Node) *ir.Node {
	n := e.node(from)
	made := e.Insert(e.stmt(text), n.Succ[slot], after)
	e.SetSucc(made, 0, n.Succ[slot])
	e.SetSucc(n, slot, made)
	return made
}

// stretch returns the live nodes from one up to another.
func (e editor) stretch(first, last string) []*ir.Node {
	live := slices.Collect(e.All())
	return live[slices.Index(live, e.node(first)) : slices.Index(live, e.node(last))+1]
}

var edits = []struct {
	name, before, after string
	edit                func(editor)
}{
	{
		"reversed loop", `
for i := 0 to 9 step 3 {  # up
  write i
}`, `
for i := 9 downto 0 step 3 {  # up
  write i
}`, func(e editor) {
			e.replace("2.init", "i := 9")
			e.replace("2.test", "if i >= 0")
			e.replace("2.step", "i := i - 3")
		},
	},
	{
		"a for that no longer fits keeps its continue right", `
for i := 1 to 9 {
  if i == 2 {
    continue
  }
  if i == 4 {
    break
  }
  write i
}`, `
i := 1
while i <= 9 {
  if i == 2 {
    goto L1
  }
  if i == 4 {
    break
  }
  write i
  L1: i := i * 2
}`, func(e editor) { e.replace("2.step", "i := i * 2") },
	},
	{
		"removed statements leave comments, and labels that are used", `
read a
# above
first: b := 1  # beside
again: c := 2
if a < 0 {
  d := 3
} else {
  e := 4
}
if a > 0 goto again`, `
read a
# above
# beside
again: if a < 0 {
} else {
}
if a > 0 goto again`, func(e editor) { e.remove("4", "5", "7", "9") },
	},
	{
		"folded branch", `
if true {
  write 1
} else {
  write 2
}
write 3`, `
write 1
goto L1
write 2
L1: write 3`, func(e editor) { e.remove("2") },
	},
	{
		"folded branch without its dead code", `
if true goto done
write 1
goto done
write 2
done: write 3`, `
write 1
done: write 3`, func(e editor) {
			e.Remove(e.node("2"), e.node("3"))
			e.remove("5")
		},
	},
	{
		"threaded jump", `
read a
if a < 0 {
  write 1
}
if a < 0 {
  write 2
}
write 3`, `
read a
if a < 0 {
  write 1
  goto L1
}
if a < 0 {
  L1: write 2
}
write 3`, func(e editor) { e.SetSucc(e.node("4"), 0, e.node("7")) },
	},
	{
		"split critical edges", `
read a
while a < 9 {
  if a < 0 {
    write 1
  }  # done

  if a < 1 {
    write 2
  } else if a < 2 {
    write 3
  }
}
if a > 9 goto out
write 4
out: write 5`, `
read a
while a < 9 {
  if a < 0 {
    write 1
  } else {  # done
    a := 1
  }

  if a < 1 {
    write 2
  } else if a < 2 {
    write 3
  } else {
    a := 2
  }
}
if a > 9 {
  a := 3
  goto out
}
write 4
out: write 5`, func(e editor) {
			e.split("4", 1, "a := 1", e.Before(e.node("8")))
			e.split("10", 1, "a := 2", e.node("10"))
			e.split("14", 0, "a := 3", e.Before(e.node("16")))
		},
	},
	{
		"preheader", `
read a
if a < 0 {
  a := 0
}

# Count up.
while a < 9 {
  a := a + 1
}`, `
read a
if a < 0 {
  a := 0
}

# Count up.
write a
while a < 9 {
  a := a + 1
}`, func(e editor) { e.SetSucc(e.node("3"), 1, e.split("4", 0, "write a", e.node("4"))) },
	},
	{
		"rotated loop", `
read a
while a < 9 {
  a := a + 1
}
write a`, `
read a
if a < 9 {
  L1: a := a + 1
  if a < 9 goto L1
}
write a`, func(e editor) {
			test := e.node("3")
			e.SetSucc(e.node("4"), 0, copyNodes(e.Func, []*ir.Node{test}, e.node("4"))[test])
			e.SetSucc(e.node("4").Succ[0], 0, e.node("4"))
		},
	},
	{
		"a region that is replaced by its copy reads the same", copiedRegion, copiedRegion,
		func(e editor) {
			old := e.stretch("5.init", "23")
			copies := copyNodes(e.Func, old, e.node("2"))
			for _, n := range old {
				e.Remove(n, copies[n])
			}
		},
	},
	{
		"a region that is copied behind itself reads the same", copiedRegion, copiedRegion,
		func(e editor) {
			old := e.stretch("5.init", "23")
			copies := copyNodes(e.Func, old, e.node("23"))
			for _, n := range old {
				e.Remove(n, copies[n])
			}
		},
	},
	{
		"unswitched loop", `
read a
for i := 1 to 3 {
  # Each one.
  write i
}
write a`, `
read a
if a < 0 {
  for i := 1 to 3 {
    # Each one.
    write i
  }
} else {
  for i := 1 to 3 {
    # Each one.
    write i
  }
}
write a`, func(e editor) {
			init := e.node("3.init")
			cond := e.Insert(e.stmt("if a < 0"), init, e.node("2"))
			e.SetSucc(e.node("2"), 0, cond)
			e.SetSucc(cond, 0, copyNodes(e.Func, e.stretch("3.init", "3.step"), cond)[init])
			e.SetSucc(cond, 1, init)
		},
	},
	{
		"a new loop around an old one", `
read a
for i := 1 to 3 {
  write i
}
write a`, `
read a
while a < 9 {
  for i := 1 to 3 {
    write i
  }
}
write a`, func(e editor) {
			head := e.Insert(e.stmt("if a < 9"), e.node("3.init"), e.node("2"))
			head.Form = ir.While
			e.SetSucc(e.node("2"), 0, head)
			e.SetSucc(head, 0, e.node("3.init"))
			e.SetSucc(head, 1, e.node("6"))
			e.SetSucc(e.node("3.test"), 1, head)
		},
	},
	{
		"types that the text no longer shows", `
top: x := 0.5
var t: [4][4]bool
p := &x
read x
y := x
p := nil
fine := 1
write t[fine][0]
if p == nil goto top`, `
var x: float
var t: [0][0]bool
var p: *float
top: read x
y := x
p := nil
fine := 1
write t[fine][0]
if p == nil goto top`, func(e editor) { e.remove("2", "3", "4") },
	},
}

const copiedRegion = `
read a

# The nest.
nest: for i := 1 to a {  # outer
  while a < i {
    if a == 2 {
      break
    }
    a := a + 1  # inner
  }
  if a < 0 {
    write 1
  } else {
    if a < 5 {
      write 2
    }
    for j := 1 to 2 {
      write j
    }
  }
}
write 3
write 4`

func TestEditsPrintAsAPersonWouldWriteThem(t *testing.T) {
	for _, c := range edits {
		t.Run(c.name, func(t *testing.T) {
			original := parse(t, c.before)
			prog := original.Clone()
			c.edit(editor{t, prog.Funcs[0]})
			if err := prog.Funcs[0].Verify(); err != nil {
				t.Fatal(err)
			}
			same(t, c.after[1:]+"\n", roundTrip(t, prog))
			same(t, c.before[1:]+"\n", string(text.Format(original)))
		})
	}
}
