package modeltest

import "time"

// answer is maybe where a race, or the manual, allows either outcome. min is "and", and max is "or".
type answer int

const (
	no answer = iota
	maybe
	yes
)

func when(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

func not(a answer) answer { return yes - a }

// agreed is maybe unless both are the same.
func agreed(a, b answer) answer {
	if a != b {
		return maybe
	}
	return a
}

// either is "if condition, then a, or else b".
func either(condition, a, b answer) answer {
	return [...]answer{no: b, maybe: agreed(a, b), yes: a}[condition]
}

// span is the states that some work can have read. It may have read each fact in another of them.
type span struct {
	states []state
	until  time.Time
}

func (s span) first() int { return s.states[0].number }

func (s span) last() int { return s.states[len(s.states)-1].number }

// holds is maybe for a fact that has changed within the span.
func (s span) holds(p person, kind factKind, subject string) answer {
	atFirst := s.states[0].holds(p, kind, subject)
	for _, later := range s.states[1:] {
		if later.holds(p, kind, subject) != atFirst {
			return maybe
		}
	}
	return when(atFirst)
}

// reached says whether the state of that number has come.
func (s span) reached(number int) answer {
	return agreed(when(number <= s.first()), when(number <= s.last()))
}

// isAfter is no for the zero time, which never comes.
func (s span) isAfter(t time.Time) answer {
	if t.IsZero() {
		return no
	}
	return agreed(when(s.states[0].began.After(t.Add(slack))), when(s.until.After(t.Add(-slack))))
}
