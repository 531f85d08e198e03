package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"transcheck/ir"
)

// Macros have one namespace, and rules and strategies share another.
type namespace uint8

const (
	macros namespace = iota
	runnable
)

type key struct {
	name string
	in   namespace
}

// An item is a macro, a strategy, or all the cases of a rule. It is parsed when it is first needed.
type item struct {
	keyword, name string
	parts         []part
	scope         *scope

	macro    *Macro    // of a built `let`
	strategy *Strategy // of a built strategy or rule
	matches  []*Strategy
}

func (it *item) key() key {
	if it.keyword == "let" {
		return key{it.name, macros}
	}
	return key{it.name, runnable}
}

// A scope is the names that one file sees, or all the standard files.
type scope struct {
	standard bool
	items    []*item // its own, in order
	names    map[key]*item
	imports  map[key][]*item // what its imports offer; more than one item is ambiguous
}

func newScope() *scope { return &scope{names: map[key]*item{}, imports: map[key][]*item{}} }

// add declares an item, or a further case of a rule.
func (s *scope) add(p part) {
	it := &item{keyword: p.keyword, name: p.name, parts: []part{p}, scope: s}
	first := s.names[it.key()]
	switch {
	case first == nil:
		s.names[it.key()], s.items = it, append(s.items, it)
	case first.keyword == "rule" && it.keyword == "rule":
		first.parts = append(first.parts, p)
	default:
		must(p.Source.Errorf(p.namePos, "`%s` is already defined, at %s", p.name, first.place()))
	}
}

func (it *item) place() string {
	at := it.parts[0].Errorf("")
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

// include offers s the names that another file sees, but for the standard ones.
func (s *scope) include(other *scope) {
	offer := func(it *item) {
		if !slices.Contains(s.imports[it.key()], it) {
			s.imports[it.key()] = append(s.imports[it.key()], it)
		}
	}
	for _, it := range other.items {
		offer(it)
	}
	for k, items := range other.imports {
		if other.names[k] == nil {
			for _, it := range items {
				offer(it)
			}
		}
	}
}

func (s *scope) list(in namespace) []string {
	var names []string
	for _, k := range slices.AppendSeq(slices.Collect(maps.Keys(s.names)), maps.Keys(s.imports)) {
		if k.in == in {
			names = append(names, k.name)
		}
	}
	slices.Sort(names)
	return names
}

// A loader is the state of one call to the library.
type loader struct {
	lib      *Library
	options  Options
	imported map[string]*scope // by path
	reading  []string          // the chain of imports that is being read
	building []*item           // the chain of items that is being built
	checked  []*item           // those whose bindings are checked at the end
	fixed    fixedNames
	size     int // how much has been built
	depth    int // of the recursive descent, through macros and strategies too
}

func (ld *loader) standard() *scope {
	if ld.lib.std == nil {
		std := newScope()
		std.standard = true
		names, err := fs.Glob(ld.lib.files, "*.trans")
		must(err)
		for _, name := range names {
			text, err := fs.ReadFile(ld.lib.files, name)
			must(err)
			src, err := ir.NewSource("std/"+name, text)
			must(err)
			for _, p := range ld.split(src) {
				std.add(p)
			}
		}
		ld.lib.std = std
	}
	return ld.lib.std
}

// load reads the file that lies at a path, and builds all its items.
func (ld *loader) load(src *ir.Source, at string) *scope {
	s := newScope()
	ld.reading = append(ld.reading, at)
	for _, p := range ld.split(src) {
		if p.keyword == "import" {
			s.include(ld.importFile(p, at))
			ld.countSize(p.Span, len(s.imports))
		} else {
			s.add(p)
		}
	}
	ld.reading = ld.reading[:len(ld.reading)-1]
	ld.buildAll(s)
	ld.imported[at] = s
	return s
}

func (ld *loader) rootPath(src *ir.Source) string {
	if ld.options.FS != nil {
		return filepath.Base(src.Name)
	}
	return filepath.Clean(src.Name)
}

func (ld *loader) importFile(p part, from string) *scope {
	fail := func(format string, args ...any) { must(p.Source.Errorf(p.namePos, format, args...)) }
	at, shown := relativeTo(from, p.name), relativeTo(p.Source.Name, p.name)
	if first := slices.Index(ld.reading, at); first >= 0 {
		fail("the imports form a cycle: %s -> %s", strings.Join(ld.reading[first:], " -> "), at)
	}
	if len(ld.reading) >= ir.MaxNesting {
		fail("imports are nested more than %d deep", ir.MaxNesting)
	}
	if s := ld.imported[at]; s != nil {
		return s
	}
	src, err := ld.read(at, shown)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if _, placed := errors.AsType[*ir.Error](err); err != nil && !placed {
		fail("cannot import %q: %v", p.name, err)
	}
	must(err)
	return ld.load(src, at)
}

// relativeTo returns the path of a file that the file from names.
func relativeTo(from, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(from), name)
}

func (ld *loader) read(at, shown string) (*ir.Source, error) {
	if ld.options.FS == nil {
		return ir.ReadSource(at)
	}
	at = path.Clean(filepath.ToSlash(at))
	if !fs.ValidPath(at) {
		return nil, errors.New("it lies outside the folder")
	}
	switch info, err := fs.Stat(ld.options.FS, at); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > ir.MaxFileSize:
		return nil, fmt.Errorf("it is not a plain file of at most %d MB", ir.MaxFileSize>>20)
	}
	text, err := fs.ReadFile(ld.options.FS, at)
	if err != nil {
		return nil, err
	}
	return ir.NewSource(shown, text)
}

// find returns the item that a name means in s, or nil.
func (ld *loader) find(s *scope, k key) (*item, error) {
	if it := s.names[k]; it != nil || s.standard {
		return it, nil
	}
	switch items := s.imports[k]; {
	case len(items) == 1:
		return items[0], nil
	case len(items) > 1:
		return nil, fmt.Errorf("`%s` is imported from both %s and %s", k.name, items[0].place(), items[1].place())
	case k.in == macros && slices.Contains(ld.lib.predicateNames(), k.name):
		return nil, nil
	}
	it := ld.standard().names[k]
	if it != nil && ld.options.Allowed != nil && !ld.options.Allowed(k.name) {
		return nil, fmt.Errorf("the standard `%s` may not be used here", k.name)
	}
	return it, nil
}

// unknown returns the message for a name that s does not see, which may be a misspelling of one of the others.
func (ld *loader) unknown(s *scope, k key, others []string) string {
	visible := func(in namespace) []string {
		standard := slices.DeleteFunc(ld.standard().list(in), func(name string) bool {
			return ld.options.Allowed != nil && !ld.options.Allowed(name)
		})
		return append(s.list(in), standard...)
	}
	formulas, runnables := append(visible(macros), ld.lib.predicateNames()...), visible(runnable)
	switch {
	case k.in == macros && slices.Contains(runnables, k.name):
		return fmt.Sprintf("`%s` is a rule or a strategy, and a formula needs a predicate or a macro", k.name)
	case k.in == macros:
		hint := cmp.Or(operatorHint(k.name, formulas), ir.DidYouMean(k.name, append(formulas, others...)))
		return fmt.Sprintf("there is no predicate or macro `%s`%s", k.name, hint)
	case slices.Contains(formulas, k.name):
		return fmt.Sprintf("`%s` is a predicate or a macro, not a rule or a strategy", k.name)
	}
	return fmt.Sprintf("there is no rule or strategy `%s`%s", k.name, ir.DidYouMean(k.name, append(runnables, others...)))
}

func (ld *loader) buildAll(s *scope) {
	for _, it := range s.items {
		ld.checked = append(ld.checked, ld.build(it, nil))
	}
}

// build parses an item, unless that is done. The place of its use is for the report of a cycle.
func (ld *loader) build(it *item, use *Span) *item {
	if it.macro != nil || it.strategy != nil {
		return it
	}
	if first := slices.Index(ld.building, it); first >= 0 {
		chain := join(ld.building[first:], " -> ", func(it *item) string { return it.name }) + " -> " + it.name
		if it.keyword == "let" {
			must(use.Errorf("macro `%s` is recursive (%s); for a fixed point use a temporal operator", it.name, chain))
		}
		must(use.Errorf("strategy `%s` is recursive (%s); did you mean `repeat`?", it.name, chain))
	}
	ld.building = append(ld.building, it)
	switch it.keyword {
	case "let":
		it.macro = ld.parser(it, it.parts[0]).macro()
	case "strategy":
		it.strategy = ld.parser(it, it.parts[0]).namedStrategy()
	default:
		rule := &Rule{Name: it.name, Standard: it.scope.standard}
		for _, p := range it.parts {
			rule.Cases = append(rule.Cases, ld.parser(it, p).ruleCases()...)
		}
		it.strategy = &Strategy{Span: it.parts[0].Span, Op: Each, Rule: rule}
	}
	ld.building = ld.building[:len(ld.building)-1]
	return it
}

// checkBindings comes last, since a strategy further down, or in an importing file, may fix a rule's names.
func (ld *loader) checkBindings() {
	for _, it := range ld.checked {
		for _, match := range it.matches {
			must(ld.fixed.add(match))
		}
	}
	for _, it := range ld.checked {
		if it.keyword == "rule" {
			for _, c := range it.strategy.Rule.Cases {
				must(c.checkBindings(ld.fixed[it.strategy.Rule]))
			}
		}
	}
}

// countSize adds to the size of what has been built, and fails at a place if that passes MaxSize.
func (ld *loader) countSize(at Span, by int) {
	ld.size += by
	if ld.size > MaxSize {
		must(at.Errorf("with macros expanded, the rules hold more than %d operators and operands", MaxSize))
	}
}
