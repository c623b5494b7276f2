package quantus

// The permutation is Poseidon2, with half of its full rounds on each side of the partial rounds.
const (
	width         = 12
	fullRounds    = 8
	partialRounds = 22
)

// A state is the permutation's twelve elements.
type state [width]element

func (s *state) permute() {
	s.mix()
	for round := range fullRounds / 2 {
		s.fullRound(&fullConstants[round])
	}
	for _, constant := range partialConstants {
		s.partialRound(constant)
	}
	for round := range fullRounds / 2 {
		s.fullRound(&fullConstants[fullRounds/2+round])
	}
}

func (s *state) fullRound(constants *state) {
	for i := range s {
		s[i] = s[i].plus(constants[i]).seventhPower()
	}
	s.mix()
}

func (s *state) partialRound(constant element) {
	s[0] = s[0].plus(constant).seventhPower()
	s.diffuse()
}

// mix is the linear layer of a full round.
func (s *state) mix() {
	var columns [4]element
	for group := 0; group < width; group += 4 {
		x := [4]element(s[group:])
		sum := x[0].plus(x[1]).plus(x[2].plus(x[3]))
		for i := range x {
			// The matrix's rows are the rotations of (2, 3, 1, 1).
			next := x[(i+1)%4]
			s[group+i] = sum.plus(x[i]).plus(next.plus(next))
			columns[i] = columns[i].plus(s[group+i])
		}
	}
	for i := range s {
		s[i] = s[i].plus(columns[i%4])
	}
}

// diffuse is the linear layer of a partial round.
func (s *state) diffuse() {
	var sum element
	for _, x := range s {
		sum = sum.plus(x)
	}
	for i := range s {
		s[i] = diagonal[i].times(s[i]).plus(sum)
	}
}
