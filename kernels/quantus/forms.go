package quantus

// For tensor cores, a permutation's middle is a row of linear forms. Their terms are, in
// order: the elements that enter it, the number 1, and each partial round's power. See
// gpu/tensors.h.
const (
	constantTerm = width
	firstPower   = constantTerm + 1
	sliceTerms   = 4
	allTerms     = firstPower + partialRounds + 1 // The last slice has a term to spare.

	// The rounds' forms grow from 4 slices to 9, and each element that leaves has 9.
	allSlices = 4*(4+5+6+7+8) + 2*9 + width*9
)

// A slice is the coefficients of four terms in a linear form.
type slice [sliceTerms]element

// A linearState is a state whose elements are linear forms. Entry t is the state that
// term t would give if it were 1, and every other term 0.
type linearState [allTerms]state

// middleForms returns the slices of each power's base, and then of each element that leaves.
func middleForms() (slices []slice) {
	var s linearState
	for i := range width {
		s[i][i] = 1
		s[i].mix()
	}
	fixed := &s[constantTerm]
	for round, constant := range partialConstants {
		fixed[0] = fixed[0].plus(constant)
		slices = s.appendForm(slices, 0, firstPower+round)
		s.partialRound(firstPower + round)
	}
	for i, constant := range fullConstants[fullRounds/2] {
		fixed[i] = fixed[i].plus(constant)
		slices = s.appendForm(slices, i, allTerms)
	}
	return slices
}

// partialRound replaces element 0 by its power, which is a new term, and diffuses the state.
func (s *linearState) partialRound(power int) {
	for t := range s {
		if s[t][0] = 0; t == power {
			s[t][0] = 1
		}
		s[t].diffuse()
	}
}

// appendForm appends an element's form, as far as it takes to cover so many terms.
func (s *linearState) appendForm(slices []slice, i, terms int) []slice {
	for t := 0; t < terms; t += sliceTerms {
		slices = append(slices, slice{s[t][i], s[t+1][i], s[t+2][i], s[t+3][i]})
	}
	return slices
}
