import Nearby
import NearbySystem
import NearbyTransfer

/// What one device asks of another, as an invitation carries it. nearby-transfer(7) gives the bytes.
///
/// Every request arrives at a ``Gate``. Those that a user makes leave by a ``Call``.
enum Request: Hashable, Sendable {
  /// To take files. `folderTag` names the receiver's folder in which the transfer has begun, if it has. `relay` is
  /// the token of a room in which to pass them on, and `notice` that of the notice that went before.
  case offer(Offer, folderTag: [UInt8]?, relay: [UInt8]? = nil, notice: [UInt8]? = nil)
  /// To get ready for an offer.
  case notice(AdvanceNotice)
  /// To trust each other.
  case pairing
  /// To read a share. What is to be listed or fetched is said only after consent. Without `mayAsk`, a sharer that
  /// would have to ask its user declines.
  case fetch(mayAsk: Bool)
  /// To read its own earlier copies at a receiver, as it would a share.
  case restore
  /// To fetch pieces from a member of the same room.
  case pieces(room: [UInt8])

  /// The fields that are added to those of an offer.
  private enum Field: UInt64 {
    case folderTag = 64
    case relay = 65
    case notice = 66
  }

  /// An offer's field `intent` alone, with values that no offer has.
  private static let pairingMark: [UInt8] = [10, 1, 64]
  private static let fetchMark: [UInt8] = [10, 1, 65]
  private static let restoreMark: [UInt8] = [10, 1, 66]
  private static let noticeMark: [UInt8] = [10, 1, 68]
  /// Likewise, and the start of the field `relay`.
  private static let piecesMark: [UInt8] = [10, 1, 67, 65, UInt8(RelayDesk.roomBytes)]
  /// The empty field 27.
  private static let unaskedMark: [UInt8] = [27, 0]

  /// - Throws: `NearbyError` with the code `protocolViolation`.
  init(decoding context: [UInt8]) throws {
    if context.starts(with: Self.pairingMark) {
      self = .pairing
    } else if context.starts(with: Self.restoreMark) {
      self = .restore
    } else if context.starts(with: Self.noticeMark) {
      do { self = .notice(try AdvanceNotice(decoding: context)) } catch {
        throw NearbyError(.protocolViolation, "its notice cannot be read: \(error)", cause: error)
      }
    } else if context.starts(with: Self.piecesMark) {
      self = .pieces(room: Array(context.dropFirst(Self.piecesMark.count).prefix(RelayDesk.roomBytes)))
    } else if context.starts(with: Self.fetchMark) {
      self = .fetch(mayAsk: !context.starts(with: Self.fetchMark + Self.unaskedMark))
    } else {
      let offer = try Offer(decoding: context)
      var added: [Field: [UInt8]] = [:]
      try ByteReader.reading(context) {
        try $0.fields { (field: Field, value) in added[field] = value.bytes }
      }
      let relay = added[.relay]?.count == RelayHost.tokenBytes ? added[.relay] : nil
      self = .offer(offer.asInvited, folderTag: added[.folderTag], relay: relay, notice: added[.notice])
    }
  }

  var encoded: [UInt8] {
    switch self {
    case .offer(let offer, let tag, let relay, let notice):
      offer.invitationContext
        + ByteWriter { writer in
          for case (let field, let bytes?) in [(Field.folderTag, tag), (.relay, relay), (.notice, notice)] {
            writer.field(field, bytes)
          }
        }.bytes
    case .notice(let notice): Self.noticeMark + notice.encoded
    case .pieces(let room): Self.piecesMark + room
    case .pairing: Self.pairingMark
    case .restore: Self.restoreMark
    case .fetch(let mayAsk): Self.fetchMark + (mayAsk ? [] : Self.unaskedMark)
    }
  }
}
