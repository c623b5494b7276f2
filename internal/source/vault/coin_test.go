package vault

import (
	"bytes"
	"errors"
	"testing"

	"github.com/lodeminer/lode/internal/testenv"
)

// Records from the vaults at github.com/tito-04/AAD and DiogoZeca/DetiCoins.
const (
	recordA = "V00:DETI coin 2 F)]wIO ]@q2FtM1K)g4(HaQws2qZ>)(L_^=.H8Z^tb\n"
	recordB = "V07:DETI coin 2 59mVp-W.pYjq{;ZR]=BLE^HhC?I%L%X RMpf|`N{GX\n"
	recordC = "V05:DETI coin 2 \xc7\r\xdb\x08\x00\x00\x00\x00\xda\x82\x0cz" +
		"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\n"

	// The course's own example of the year before.
	record2024 = "V00:DETI coin  number of the attempt  [000000533828571]\n"
)

func coinOf(record string) Coin {
	coin, err := ParseCoin([]byte(record[labelSize:]))
	if err != nil {
		panic(err)
	}
	return coin
}

func TestVectors(t *testing.T) {
	type vector struct {
		ID, Kind, Reason string
		Coin             testenv.Hex
		Record           testenv.Hex `json:"vault_line"`
		Value            int
	}
	rules := map[string]error{
		"": nil, "prefix": errStart, "inner_newline": errNewline, "last_byte": errEnd, "signature": errSignature,
	}
	for _, v := range testenv.Vectors[vector](t, "deti") {
		switch v.Kind {
		case "coin":
			coin, err := ParseCoin(v.Coin)
			if !errors.Is(err, rules[v.Reason]) {
				t.Errorf("%s: got error %v, want %v", v.ID, err, rules[v.Reason])
			}
			if record := coin.appendRecord(nil); err == nil && (coin.Value() != v.Value || !bytes.Equal(record, v.Record)) {
				t.Errorf("%s: got value %d and %q, want %d and %q", v.ID, coin.Value(), record, v.Value, []byte(v.Record))
			}
		case "coin2024":
			if _, err := parseRecord(v.Record); !errors.Is(err, err2024) {
				t.Errorf("%s: got %v", v.ID, err)
			}
		default:
			t.Errorf("%s: unknown kind %q", v.ID, v.Kind)
		}
	}
}

func TestLabelStopsAt99(t *testing.T) {
	for _, tc := range []struct {
		id    coinID
		value int
		label string
	}{
		{coinID{0: 0x80}, 0, "V00:"},
		{coinID{12: 0x10}, 99, "V99:"},
		{coinID{12: 0x08}, 100, "V99:"},
		{coinID{}, 128, "V99:"},
	} {
		coin := Coin{id: tc.id}
		if label := coin.label(); coin.Value() != tc.value || string(label[:]) != tc.label {
			t.Errorf("%x: got %d and %s, want %d and %s", tc.id, coin.Value(), label, tc.value, tc.label)
		}
	}
}
