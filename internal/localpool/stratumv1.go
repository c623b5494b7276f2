package localpool

import (
	"fmt"
	"strconv"
)

// stratumV1 is what the dialects that are built on Stratum v1 have in common.
type stratumV1 struct {
	*session
	subscribed bool
}

// subscribe notes the call, and returns the customary list of subscriptions.
func (v *stratumV1) subscribe() list {
	v.subscribed = true
	id := fmt.Sprintf("%08x", v.extranonce)
	return list{list{"mining.set_difficulty", id}, list{"mining.notify", id}}
}

// common answers every call but mining.subscribe and mining.submit.
func (v *stratumV1) common(r request) (value, *refusal) {
	switch r.Method {
	case "mining.authorize":
		if !v.subscribed {
			return false, errNotSubscribed
		}
		refused := v.login(r.Params.at(0), r.Params.at(1))
		return refused == nil, refused
	case "mining.suggest_difficulty":
		difficulty, err := strconv.ParseFloat(r.Params.at(0), 64)
		if err != nil || !isDifficulty(difficulty) {
			return false, otherError("A difficulty is a positive number")
		}
		v.vardiff.suggest(difficulty)
		return true, nil
	case "mining.configure":
		return message{"version-rolling": false}, nil
	case "mining.extranonce.subscribe", "eth_submitHashrate":
		return true, nil
	case "mining.ping":
		return "pong", nil
	}
	return nil, errUnknownMethod
}

func (*stratumV1) reply(r request, result value, refused *refusal) message {
	reply := message{"id": r.ID, "result": result, "error": nil}
	if refused != nil {
		reply["error"] = list{refused.Code, refused.Message, nil}
	}
	return reply
}

// notify announces a job, after its difficulty if that is new.
func (*stratumV1) notify(j *job, params ...value) []message {
	notify := notification("mining.notify", params...)
	if j.retargeted {
		return []message{notification("mining.set_difficulty", j.difficulty), notify}
	}
	return []message{notify}
}
