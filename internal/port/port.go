// Package port translates x86-64 assembly in AT&T syntax to portable GNU C.
//
//	asm volatile("lock; orq %1, %0" : "+m"(*word) : "r"(bits));
//
// is found in its file (scan.go), has its operands bound (inline.go), and is lifted (lift*.go) to a graph in which
// registers and flags are variables, and each statement calls one small function of c/*.h:
//
//	old := lock_or(8, m0, r1)
//	new := or(8, old, r1)
//	zf := zero(new) …
//
// The rules in rules/ drop what is dead and put idioms in place of calls. Here nothing reads the flags, which leaves
// __atomic_fetch_or. The graph is then printed as C (emit.go). A function of a .s file goes the same way (unit.go).
//
// The target must be 64-bit and little-endian. Whatever is not covered is left as it is, with the reason.
package port

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"sync"

	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

//go:embed rules/*.trans c/*.h
var files embed.FS

// A Status says what became of a statement or a function.
type Status string

// The statuses.
const (
	Translated Status = "translated"
	Portable   Status = "portable"    // it needs no translation, or is for another machine
	Machine    Status = "machine"     // it has no portable meaning
	NotCovered Status = "not covered" // it may have one
)

// An Item is one asm statement, or one function of a .s file.
type Item struct {
	Line   int       `json:"line"`
	Status Status    `json:"status"`
	Reason string    `json:"reason,omitempty"`
	Remedy ir.Option `json:"-"`                // the option that would remove the reason, if any
	Idioms []string  `json:"idioms,omitempty"` // the rules that fired, but for those that only tidy
}

// A Result is a file's new text, and what became of its assembly.
type Result struct {
	Text  []byte
	Items []Item
}

// Complete reports whether no x86 assembly is left.
func (r *Result) Complete() bool {
	return !slices.ContainsFunc(r.Items, func(it Item) bool { return it.Status == Machine || it.Status == NotCovered })
}

// A Porter translates files. The zero value uses the standard idioms alone.
type Porter struct {
	Idioms []*trans.Rules // a user's, from [LoadIdioms], which run first
}

// A refusal unwinds the translation of one item.
type refusal struct {
	status Status
	reason string
	remedy ir.Option
}

func refuse(format string, args ...any) {
	panic(refusal{status: NotCovered, reason: fmt.Sprintf(format, args...)})
}

// A failure unwinds the translation of a whole file.
type failure struct{ error }

// attempt runs translate, which fills in an item or refuses.
func attempt(line int, translate func(*Item)) (it Item, err error) {
	it = Item{Line: line, Status: Translated}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			it = Item{Line: line, Status: r.status, Reason: r.reason, Remedy: r.remedy}
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	translate(&it)
	return it, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}

func embeddedRules(name string) func() *trans.Rules {
	return sync.OnceValue(func() *trans.Rules {
		src := &ir.Source{Name: name, Text: must(files.ReadFile("rules/" + name))}
		return must(trans.Parse(src, syntax.Options{}, predicates...))
	})
}

var (
	tidyRules  = embeddedRules("tidy.trans")
	idiomRules = embeddedRules("idioms.trans")
	unsetQuery = sync.OnceValue(func() *trans.Query {
		const formula = "(entry and unset(x)) or (stmt(x := clobbered()) and EX unset(x))"
		return must(trans.ParseQuery(formula, "x: var", tidyRules()))
	})
)

// IdiomSource returns the text of the standard idioms.
func IdiomSource() []byte { return must(files.ReadFile("rules/idioms.trans")) }

// rewrite takes a lifted function through the rules, and notes in it the idioms that fired.
func (p *Porter) rewrite(ctx context.Context, l *lifter, it *Item) *ir.Func {
	idioms := append(slices.Clone(p.Idioms), idiomRules())
	prog := &ir.Program{Source: &ir.Source{}, Funcs: []*ir.Func{l.b.Finish(), l.declarations(idioms)}}
	apply := func(rules *trans.Rules, name string) []trans.Match {
		result := must(rules.Apply(ctx, prog, trans.Options{Rule: name}))
		prog = result.Program
		return result.Rewrites
	}
	apply(tidyRules(), "drop_dead")
	for _, match := range must(unsetQuery().Check(ctx, prog, trans.Options{})).Matches {
		l.checkSet(match.Values[0].(*ir.Expr).Var, match.Node.Kind == ir.Entry)
	}
	for n := range prog.Funcs[0].All() {
		if n.Kind == ir.Call && n.Src.Callee.Name == "undefined" {
			refuse("it reads %s, which `%s` leaves undefined", n.Dst, l.mnemonics[n.Line])
		}
	}
	note := func(rewrites []trans.Match) {
		for _, match := range rewrites {
			if match.Func.Index == 0 && !slices.Contains(it.Idioms, match.Rule) {
				it.Idioms = append(it.Idioms, match.Rule)
			}
		}
	}
	note(apply(idiomRules(), "early"))
	apply(tidyRules(), "")
	for _, rules := range idioms {
		note(apply(rules, ""))
	}
	apply(tidyRules(), "")
	note(apply(idiomRules(), "late"))
	return prog.Funcs[0]
}

// declarations returns a function that calls whatever the rules' replacements do, so that the program has those callees.
func (l *lifter) declarations(all []*trans.Rules) *ir.Func {
	b := ir.NewBuilder(&ir.Signature{Name: "declarations", Index: 1})
	for _, rules := range all {
		for _, rule := range rules.File.Rules {
			for _, c := range rule.Cases {
				for _, a := range c.Actions {
					l.declare(b, a.New)
				}
			}
		}
	}
	return b.Finish()
}

func (l *lifter) declare(b *ir.Builder, list []*syntax.Stmt) {
	for _, s := range list {
		if s.Form == syntax.Simple && s.Stmt.Kind == ir.Call {
			name := s.Stmt.Src.Callee.Name
			b.Stmt(ir.Stmt{Kind: ir.Call, Src: l.callExpr(name, resultOf(name))})
		}
		l.declare(b, s.Body)
		l.declare(b, s.Else)
	}
}
