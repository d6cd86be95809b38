import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(3))) struct SlowOfferTests {
  @Test func silentAndSlowOffersHoldUpNoOtherAndTheSlowOneArrives() async throws {
    let long = String(repeating: "x", count: 60_000)
    try await Pair.with { pair in
      let silent = try await pair.sending.openStream(named: "", to: pair.receiver, channel: "nearby.transfer")
      var slowly = OutgoingTransfer.Options()
      slowly.rateLimit = 10_000
      async let _ = pair.sending.send(Source([.text(long)]), to: pair.receiver, options: slowly)
      async let _ = pair.sending.send(Source([.text("quick")]), to: pair.receiver)
      #expect(try await pair.nextRequest().offer.text == "quick")
      #expect(try await pair.nextRequest().offer.text == long)
      // It has not been cancelled to make way.
      try await silent.write([0])
    }
  }
}
