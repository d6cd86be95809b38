import Nearby
package import NearbySource
import NearbySystem

/// The sender's end of a room: one plan for the transfers of one send, whose recipients pass it on to each other.
package final class RelayHost: Sendable {
  private struct State {
    var plan: RelayPlan = RelayPlan()
    var seats: [Int: RelaySeat] = [:]
    var seatCount: Int = 0
  }

  /// The size of a `token`.
  package static let tokenBytes: Int = 16

  /// Names the room to its members.
  package let token: [UInt8] = .random(count: tokenBytes)

  /// The steps that a member may have been given and not yet used.
  let window: Int
  let starts: [UInt64]
  let packer: Locked<PiecePacker>

  private let began: ContinuousClock.Instant = .now
  private let state: Locked<State> = Locked(State())

  /// Nil for a send that has nothing to gain, or whose options a room cannot keep to. A stream has no cells that all
  /// members would agree on, and a rate limit would not bind the members.
  package init?(for source: Source, options: OutgoingTransfer.Options, recipientCount: Int) throws {
    let (totals, codecs) = (source.manifest.totals, options.compression.codecs)
    guard recipientCount > 1, totals.byteCount != nil, totals.dataByteCount >= RelayLimits.smallestSend,
      !options.intent.onlyCompares, options.rateLimit == nil, codecs.isEmpty || codecs.contains(.zstd)
    else { return nil }
    let steps = RelayLimits.openSteps
    window = min(max(RelayLimits.sharedSteps / recipientCount, steps.lowerBound), steps.upperBound)
    starts = PieceCutter.starts(ofSizes: source.manifest.records.lazy.map(\.size))
    packer = Locked(try PiecePacker(compresses: !codecs.isEmpty))
  }

  /// A place for one run to `peer`, which joins the plan when it begins to carry.
  func seat(for peer: Peer, in session: Session, reporter: Reporter) -> RelaySeat {
    // One that has no address now may still take part. The others will find that they cannot reach it.
    let address = session.route(to: peer)?.remote.socketAddress ?? .any(.ipv4, port: 0)
    let number = state.withLock { exchange(&$0.seatCount, with: $0.seatCount + 1) }
    return RelaySeat(number, for: RelayContact(id: peer.id, address: address), in: self, reporter: reporter)
  }

  func join(_ seat: RelaySeat) {
    state.withLock { $0.seats[seat.number] = seat }
    update { $0.join(seat.number) }
  }

  func leave(_ seat: RelaySeat) {
    update { $0.leave(seat.number) }
    state.withLock { $0.seats[seat.number] = nil }
  }

  /// Tells the plan of an event, or only of the time. Its orders are queued under the lock, which keeps their order.
  func update(_ event: (inout RelayPlan) -> Void = { _ in }) {
    state.withLock { state in
      for order in state.plan.advance(to: .now - began, event) {
        switch order {
        case .send(let name, let seat): state.seats[seat]?.send(name)
        case .fetch(let name, let source, let seat):
          state.seats[seat]?.fetch(name, from: source.flatMap { state.seats[$0] })
        case .release(let seat): state.seats[seat]?.release()
        }
      }
    }
  }
}
