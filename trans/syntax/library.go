// Package syntax reads rule files and formulas, and checks them before they run.
//
//	let live(x: var) = E[not def(x) U use(x)]
//
//	rule dead_code(n: node, x: var, e: expr)
//	  n: x := e => skip
//	  if not EX live(x)
//
// A [Library] holds the standard files and loads a user's against them. The result is a tree (tree.go) in which
// every name is resolved, every macro expanded and every metavariable has a slot. Each error is an [*ir.Error].
//
// Limits: [ir.MaxNesting] levels of nesting, macros and imports included; [ctl.MaxSlots] metavariables in scope
// at once; [MaxSize] operators and operands in a file and its imports, with macros expanded.
package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"transcheck/ir"
)

// MaxSize bounds what one load may build, since a few macros can expand exponentially.
const MaxSize = 1_000_000

// A Library is the standard files, which share one namespace. It parses an item when that is first used, and is
// safe for concurrent use.
type Library struct {
	files      fs.FS
	predicates map[string]Predicate

	mu  sync.Mutex // guards std and every item that is not yet built
	std *scope
}

// A Predicate is an atomic formula that is answered elsewhere. This package needs only its parameters.
type Predicate interface{ Params() []ir.MetaKind }

// specialForms are the atomic formulas that the grammar itself knows.
var specialForms = []string{"entry", "exit", "stmt", "type", "dep"}

// IsReserved reports whether a name already means something in the grammar of formulas.
func IsReserved(name string) bool {
	_, isOp := opNamed(name)
	return isOp || startsItem(name) || slices.Contains(specialForms, name) || slices.Contains(comparisons[:], name)
}

// NewLibrary returns the library made of the .trans files at the top of files. Formulas may use the predicates.
func NewLibrary(files fs.FS, predicates map[string]Predicate) *Library {
	return &Library{files: files, predicates: predicates}
}

// Predicate returns the predicate with that name, or nil.
func (l *Library) Predicate(name string) Predicate { return l.predicates[name] }

// Options restrict what a file may reach.
type Options struct {
	// FS, if not nil, is the folder of the file that is loaded. No import leaves it.
	FS fs.FS
	// Allowed, if not nil, says which standard macros, rules and strategies the file and its imports may name.
	Allowed func(name string) bool
}

// A File is a loaded rule file.
type File struct {
	Source   *ir.Source
	Rules    []*Rule  // its own, in order
	Analyses []*Macro // its own macros that have a witness, in order

	lib     *Library
	options Options
	scope   *scope
	main    *Strategy
}

// run calls work with the library locked, and returns the error at which it gave up.
func (l *Library) run(options Options, work func(*loader)) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	work(&loader{lib: l, options: options, imported: map[string]*scope{}, fixed: fixedNames{}})
	return nil
}

// A failure carries the first error out of the recursive descent.
type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Load reads a rule file and those that it imports, and checks every item in them.
func (l *Library) Load(src *ir.Source, options Options) (*File, error) {
	var file *File
	err := l.run(options, func(ld *loader) {
		s := ld.load(src, ld.rootPath(src))
		ld.checkBindings()
		file = l.newFile(src, options, s)
	})
	return file, err
}

// Standard returns a file whose main strategy is the standard rule or strategy of that name.
func (l *Library) Standard(name string) (*File, error) {
	var file *File
	err := l.run(Options{}, func(ld *loader) {
		it := ld.standard().names[key{name, runnable}]
		if it == nil {
			must(fmt.Errorf("there is no standard rule or strategy `%s`%s", name,
				ir.DidYouMean(name, ld.standard().list(runnable))))
		}
		ld.build(it, nil)
		file = &File{Source: it.parts[0].Source, lib: l, scope: ld.standard(), main: it.strategy}
		file.Rules = file.main.Rules()
	})
	return file, err
}

// Check builds and checks every standard item, and returns them as one file.
func (l *Library) Check() (*File, error) {
	var file *File
	err := l.run(Options{}, func(ld *loader) {
		ld.buildAll(ld.standard())
		ld.checkBindings()
		file = l.newFile(&ir.Source{Name: "the standard library"}, Options{}, ld.standard())
	})
	return file, err
}

func (l *Library) newFile(src *ir.Source, options Options, s *scope) *File {
	file := &File{Source: src, lib: l, options: options, scope: s}
	var inOrder []*Strategy
	for _, it := range s.items {
		switch {
		case it.keyword == "rule":
			file.Rules, inOrder = append(file.Rules, it.strategy.Rule), append(inOrder, it.strategy)
		case it.keyword == "strategy" && it.name == "main":
			file.main = it.strategy
		case it.keyword == "let" && it.macro.Witness != nil:
			file.Analyses = append(file.Analyses, it.macro)
		}
	}
	switch {
	case file.main != nil || len(inOrder) == 0:
	case len(inOrder) == 1:
		file.main = inOrder[0]
	default:
		file.main = &Strategy{Span: inOrder[0].Span, Op: Then, Args: inOrder}
	}
	return file
}

// Main returns the file's `main` strategy, else its own rules in order.
func (f *File) Main() (*Strategy, error) {
	if f.main == nil {
		return nil, f.Source.Errorf(1, "the file has no rule and no `strategy main`, so there is nothing to run")
	}
	return f.main, nil
}

// Lookup returns the rule or strategy that a name means in f: its own, an imported or a standard one.
func (f *File) Lookup(name string) (*Strategy, error) {
	var found *Strategy
	err := f.lib.run(f.options, func(ld *loader) {
		it, err := ld.find(f.scope, key{name, runnable})
		must(err)
		if it == nil {
			must(errors.New(ld.unknown(f.scope, key{name, runnable}, nil)))
		}
		found = ld.build(it, nil).strategy
	})
	return found, err
}

// An Item describes a standard macro, rule or strategy.
type Item struct {
	Keyword string // let, rule or strategy
	Name    string
	File    string
	Doc     string // the comment above it, on one line
	Text    string // its source, comments and all its cases included
}

// Items lists the standard library by name.
func (l *Library) Items() ([]Item, error) {
	var items []Item
	err := l.run(Options{}, func(ld *loader) {
		for _, it := range ld.standard().items {
			first := it.parts[0]
			items = append(items, Item{
				Keyword: it.keyword, Name: it.name, File: first.Source.Name, Doc: first.doc(),
				Text: join(it.parts, "\n", part.textWithComment),
			})
		}
	})
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(a.Name, b.Name) })
	return items, err
}

func (l *Library) predicateNames() []string {
	return append(slices.Sorted(maps.Keys(l.predicates)), specialForms...)
}
