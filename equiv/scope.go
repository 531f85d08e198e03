package equiv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/schedule"
	"transcheck/ir"
	"transcheck/ir/diff"
)

// This file decides which functions are compared, and finds what stands in the way of a yes whatever the runs show.

// A scope is what one comparison of two programs covers.
type scope struct {
	*symbols
	root    *symbol   // the function that was asked for, or nil for all
	targets []*target // the functions that have changed, or use something that has; the root comes first
	unknown string    // why the programs as a whole get no yes, if so
}

func newScope(progs [2]*ir.Program, options Options) (*scope, error) {
	sc := &scope{symbols: newSymbols(progs)}
	if err := sc.chooseRoot(options.Func, cmp.Or(options.NewFunc, options.Func)); err != nil {
		return nil, err
	}
	if sc.root == nil && !slices.ContainsFunc(sc.all, func(s *symbol) bool { return s.isPair && s.isFunc() }) {
		sc.unknown = "the programs have no function in common"
		if len(progs[Old].Funcs) == 0 {
			sc.unknown = progs[Old].Source.Name + " has no functions"
		}
	}
	sc.unknown = cmp.Or(sc.unknown, linkageOfOne(progs))
	changed := sc.where(func(s *symbol) bool { return s.changed })
	if len(changed) == 0 {
		return sc, nil
	}
	sc.link()
	covered := slices.Repeat([]bool{true}, len(sc.all))
	if sc.root != nil {
		covered = sc.usedBy(sc.root)
	}
	for _, s := range sc.all {
		if covered[s.id] && (sc.root == nil || !s.isFunc()) {
			if err := sc.checkKept(s); err != nil {
				return nil, err
			}
		}
	}
	sc.chooseTargets(covered, sc.usersOf(changed...))
	return sc, nil
}

// linkageOfOne names something that only one of the programs asks of the linker, or returns "".
func linkageOfOne(progs [2]*ir.Program) string {
	for side, which := range [2]string{Old: "old", New: "new"} {
		for _, fact := range progs[side].Linkage {
			if _, shared := slices.BinarySearch(progs[1-side].Linkage, fact); !shared {
				return "only the " + which + " program " + fact
			}
		}
	}
	return ""
}

// chooseRoot finds the pair of functions that the options name, if they do.
func (sc *scope) chooseRoot(oldName, newName string) error {
	if oldName == "" {
		return nil
	}
	var funcs [2]*ir.Func
	for side, name := range [2]string{oldName, newName} {
		funcs[side] = sc.progs[side].Func(name)
		if funcs[side] == nil {
			return fmt.Errorf("%s has no function %s", sc.progs[side].Source.Name, name)
		}
	}
	sc.root = sc.funcs[oldName]
	if oldName != newName {
		sc.root = sc.add(oldName)
		sc.root.funcs = funcs
		sc.compareVersions(sc.root)
	}
	return sc.checkSignature(funcs[Old], funcs[New])
}

// chooseTargets takes sets of symbols: those that the comparison covers, and those that a change may affect.
func (sc *scope) chooseTargets(covered, affected []bool) {
	reshaped := sc.reshapedGlobals()
	isForeign := func(e *ir.Expr) bool {
		s := sc.namedBy(e)
		return s != nil && (reshaped[s.id] || s.isFunc() && !s.isPair)
	}
	mayRunChanged := slices.ContainsFunc(sc.all, func(s *symbol) bool { return affected[s.id] && s.hasEscaped() }) &&
		slices.ContainsFunc(sc.all, func(s *symbol) bool { return covered[s.id] && s.callsUnknown })
	callsOut := sc.usersOf(sc.where(func(s *symbol) bool { return s.callsUnknown })...)
	for _, s := range sc.all {
		switch {
		case !covered[s.id]:
		case s.isFunc() && s.isPair && (affected[s.id] || s == sc.root && mayRunChanged):
			s.target = newTarget(s.funcs, s.changed)
			if slices.ContainsFunc(s.uses, func(u *symbol) bool { return reshaped[u.id] || u.isFunc() && !u.isPair }) {
				s.target.addChanged(isForeign)
			}
			s.target.exposedStatic = sc.staticAcrossCall(s, callsOut)
			sc.targets = append(sc.targets, s.target)
		case reshaped[s.id] && s.isExported(Old):
			sc.unknown = s.name + ", which other files can see, starts with other values in the new program"
		case s.isExported(New) && s.globals[Old] != nil && s.globals[Old].Linkage == ir.Imported:
			sc.unknown = "the first value of " + s.name + ", which other files can see, is known only in the new program"
		}
	}
	if sc.root != nil && sc.root.target != nil {
		others := slices.DeleteFunc(sc.targets, func(t *target) bool { return t == sc.root.target })
		sc.targets = slices.Insert(others, 0, sc.root.target)
	}
	for _, s := range sc.all {
		switch {
		case covered[s.id] && reshaped[s.id] && s.globals[Old] != nil && s.globals[New] != nil && !s.isConstantNumber():
			s.obstacle = "which is not the same in the two programs"
		case !covered[s.id] && affected[s.id] && (s != sc.funcs[sc.root.name] || s.addressTaken):
			s.obstacle = "which has changed"
		}
	}
	sc.noteNewPromises()
}

// reshapedGlobals marks the globals that have changed, and those whose initial values lead to one, or to a function
// that only one program has.
func (sc *scope) reshapedGlobals() []bool {
	holders := func(s *symbol) []*symbol { return slices.DeleteFunc(slices.Clone(s.users), (*symbol).isFunc) }
	reshaped := sc.closure(holders, sc.where(func(s *symbol) bool { return s.changed && (!s.isFunc() || !s.isPair) }))
	for _, s := range sc.all {
		reshaped[s.id] = reshaped[s.id] && !s.isFunc()
	}
	return reshaped
}

// noteNewPromises finds the functions of the new program that ask more of their callers, or leave more to the
// compiler, than those of the old. No run or proof of the graphs looks at that, so those that use them get no yes.
func (sc *scope) noteNewPromises() {
	for _, s := range sc.all {
		why := s.newPromise()
		if why == "" {
			continue
		}
		// Only functions that have no version to be compared with pass it on.
		next := func(u *symbol) []*symbol {
			if u.target != nil && sc.root == nil {
				return nil
			}
			return u.users
		}
		for id, concerned := range sc.closure(next, []*symbol{s}) {
			if t := sc.all[id].target; concerned && t != nil && t.unknown == "" {
				t.unknown = why
			}
		}
	}
}

// newPromise names a restrict parameter or a caveat that only the new version of a function has, or returns "".
func (s *symbol) newPromise() string {
	old, version := s.funcs[Old], s.funcs[New]
	if version == nil || !s.changed {
		return ""
	}
	var caveats []string
	if s.isPair {
		caveats = old.Caveats
	}
	if s.isPair && old.Untyped && !version.Untyped {
		return fmt.Sprintf("only the new %s must keep to the type rules of memory", version.Name)
	}
	for i, v := range version.Params {
		if v.Restrict && (!s.isPair || !old.Params[i].Restrict) {
			return fmt.Sprintf("only the new %s declares %s restrict, which forbids calls that were valid", version.Name, v.Name)
		}
	}
	if err := schedule.Check(version); err != nil {
		return fmt.Sprintf("in the new %s, %v", version.Name, err)
	}
	for _, caveat := range version.Caveats {
		if !slices.Contains(caveats, caveat) {
			return fmt.Sprintf("the new %s may mean more than its graph does: %s", version.Name, caveat)
		}
	}
	for _, caveat := range caveats {
		if strings.HasPrefix(caveat, ir.AssemblyCaveat) && !slices.Contains(version.Caveats, caveat) {
			return "only in the old program, " + caveat
		}
	}
	return ""
}

// newTarget finds the changed code. That guides the search and measures coverage. A proof rests only on whether there
// is any.
func newTarget(funcs [2]*ir.Func, changed bool) *target {
	t := &target{FuncResult: FuncResult{Funcs: funcs}}
	if !changed {
		return t
	}
	f, g := funcs[Old], funcs[New]
	align := diff.ByText
	if f.Signature == g.Signature { // g was rewritten from f
		align = diff.ByID
	}
	d := align(f, g, diff.Reachable)
	t.Missed = [2][]*ir.Node{Old: d.Unpaired(f), New: d.Changed(g)}
	if len(t.Missed[Old])+len(t.Missed[New]) == 0 { // the parameters have changed
		t.Missed[New] = []*ir.Node{g.Entry}
	}
	t.countChanged()
	return t
}

// addChanged also counts as changed the nodes of the new version that name something which is not what it was.
func (t *target) addChanged(isForeign func(*ir.Expr) bool) {
	version := t.Funcs[New]
	missed := make([]bool, len(version.Nodes))
	for _, n := range t.Missed[New] {
		missed[n.ID] = true
	}
	t.Missed[New] = slices.DeleteFunc(diff.Reachable(version), func(n *ir.Node) bool { return !missed[n.ID] && !n.Any(isForeign) })
	if len(t.Missed[Old])+len(t.Missed[New]) == 0 { // only a type names it
		t.Missed[New] = []*ir.Node{version.Entry}
	}
	t.countChanged()
}

func (t *target) countChanged() {
	t.Changed = 0
	for side, nodes := range t.Missed {
		t.counts[side] = make([]uint64, len(nodes))
		t.Changed += len(nodes)
	}
}
