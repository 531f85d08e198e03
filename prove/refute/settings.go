package refute

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"transcheck/ir"
	"transcheck/prove/gen"
	"transcheck/trans/syntax"
)

// settable returns the names of a rule's metavariables that have an integer as their default.
func settable(rule *syntax.Rule) (names []string) {
	for _, c := range rule.Cases {
		for slot, e := range c.Defaults {
			if e != nil && e.Op == ir.OpConst && e.Type == ir.IntType && !slices.Contains(names, c.Metas[slot].Name) {
				names = append(names, c.Metas[slot].Name)
			}
		}
	}
	return names
}

// settings are the values that a search gives to those metavariables, beyond those of [Strategies].
type settings struct {
	names   []string
	unusual []int64          // small ones of either sign, and those next to the rule's own integers
	model   map[string]int64 // those of a hint
	rng     *rand.Rand
}

// largestSetting keeps a rule that copies its body so many times from taking all the budget.
const largestSetting = 130

func newSettings(rule *syntax.Rule, aims []*gen.Aim, options Options) *settings {
	s := &settings{names: settable(rule), unusual: []int64{-1, 0, 1, 2, 3, 4, 5}, rng: rand.New(rand.NewPCG(options.Seed, 2))}
	for _, aim := range aims {
		for _, v := range aim.Numbers() {
			s.unusual = append(s.unusual, v-1, v, v+1)
		}
	}
	if options.Hint != nil {
		s.model = options.Hint.Values
	}
	return s
}

// vary returns the strategy with which to try a sketch: the one given, or a copy with other values. Those may be the
// model's, or the defaults if the sketch was fitted to the rule's integers, or if that is allowed, unusual ones.
func (s *settings) vary(strategy *Strategy, sketch *gen.Sketch, allowUnusual bool) *Strategy {
	var value func(name string) (v int64, ok bool)
	switch roll := s.rng.IntN(4); {
	case s.names == nil:
		return strategy
	case roll == 0 && s.model != nil:
		value = func(name string) (int64, bool) {
			v, ok := s.model[name]
			return v, ok
		}
	case roll == 1 && allowUnusual && sketch.Scale != 0:
		value = func(string) (int64, bool) { return sketch.Scale - 1 + s.rng.Int64N(3), true }
	case roll == 1 && allowUnusual:
		value = func(string) (int64, bool) { return s.unusual[s.rng.IntN(len(s.unusual))], true }
	case sketch.Scale != 0:
		return &Strategy{rules: strategy.rules, atOnce: strategy.atOnce}
	default:
		return strategy
	}
	set := map[string]string{}
	for _, name := range s.names {
		if v, ok := value(name); ok && -largestSetting <= v && v <= largestSetting {
			set[name] = strconv.FormatInt(v, 10)
		}
	}
	return &Strategy{rules: strategy.rules, set: set, atOnce: strategy.atOnce}
}
