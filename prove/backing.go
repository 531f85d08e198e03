package prove

import (
	"context"
	_ "embed"
	"strings"
	"sync"

	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
	"transcheck/trans/syntax"
)

// A rewrite that no run has reached is only as good as its rule. Deciding a rule takes far longer than applying it, so
// the verdicts on the standard rules are kept in backings.txt, which TestBackings holds to the prover. They are found
// by the rule's fingerprint, so any copy has them too, and a copy that was changed does not.

// A Backing says how far a rule's rewrites can be relied on without a look at them.
type Backing uint8

// The backings, from the weakest.
const (
	Unbacked          Backing = iota
	Searched                  // the full search found no counterexample
	ProvedForIntegers         // by a proof that is not for all types
	ProvedForAllTypes
)

var backingNames = [...]string{"unbacked", "searched", "proved-for-integers", "proved"}

func (b Backing) String() string { return backingNames[b] }

// MarshalText gives the backing's name.
func (b Backing) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// Each line has a key, a backing and, for readers, the rule's name.
//
//go:embed backings.txt
var backingsText string

var backings = sync.OnceValue(func() map[string]Backing {
	table := map[string]Backing{}
	for line := range strings.Lines(backingsText) {
		fields := strings.Fields(line)
		for b, name := range backingNames {
			if fields[1] == name {
				table[fields[0]] = Backing(b)
			}
		}
	}
	return table
})

func backingKey(rule *syntax.Rule, atOnce bool) string {
	if atOnce {
		return rule.Fingerprint() + "/all"
	}
	return rule.Fingerprint()
}

// KnownBacking returns at once the backing of a rule that is the same as a standard one, and Unbacked for any other.
// With atOnce it is for making all the rule's matches together. One that is ProvedForIntegers was also searched.
func KnownBacking(rule *syntax.Rule, atOnce bool) Backing {
	return backings()[backingKey(rule, atOnce)]
}

// Back decides a rule as [Prover.Rule] does. With allTypes, a rule whose proof is not for all types must also pass the
// full search, whose programs have the others.
func (p *Prover) Back(ctx context.Context, rule *syntax.Rule, atOnce, allTypes bool) (*Result, error) {
	result, err := p.Rule(ctx, rule, atOnce)
	if err != nil || !allTypes || result.Backing() != ProvedForIntegers {
		return result, err
	}
	search := refute.Options{Seed: p.options.Seed, Features: gen.All &^ p.options.Without, Programs: p.options.Programs, AtOnce: atOnce}
	if result.Test, err = refute.Rule(ctx, rule, search); err != nil {
		return nil, err
	}
	result.judge()
	return result, nil
}

// BackByProof makes one hasty attempt at a proof, and no test. It is for a rule that is known to match somewhere.
func (p *Prover) BackByProof(ctx context.Context, rule *syntax.Rule, atOnce bool) Backing {
	if p.noSolver {
		return Unbacked
	}
	hasty := p.session
	hasty.Hasty = true
	return backingByProof(ctx, hasty, rule, atOnce)
}

func backingByProof(ctx context.Context, session proof.Session, rule *syntax.Rule, atOnce bool) Backing {
	result := &Result{Verdict: Proved}
	result.prove(ctx, rule, atOnce, session)
	if result.Proof.Err != nil {
		return Unbacked
	}
	return result.Backing()
}

// Backing returns the backing that the verdict on a rule gives it.
func (r *Result) Backing() Backing {
	switch {
	case r.Verdict == Proved && r.Proof.AllTypes:
		return ProvedForAllTypes
	case r.Verdict == Proved:
		return ProvedForIntegers
	case r.Verdict == Tested:
		return Searched
	}
	return Unbacked
}
