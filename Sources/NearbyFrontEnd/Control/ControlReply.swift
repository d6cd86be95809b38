package import Nearby
package import NearbyService
import NearbyTerminal
import NearbyTransfer

/// How a receiver stands, which is its answer to every request that succeeds.
package struct ReceiverStatus: Codable, Sendable {
  package let name: String
  package let id: String
  package var port: UInt16?
  /// Nil where nothing is saved.
  package var folder: String?
  /// Who can reach it, by its options and `nearpeer visible` together.
  package var visible: String
  /// The option that keeps strangers out, if one does.
  var limitedBy: String?
  /// Until `visible` changes back.
  package var secondsLeft: Double?
  package var transfers: [TransferStatus] = []
  /// The last devices whose offers were not taken, oldest first.
  var declined: [PeerStatus] = []
}

struct ControlReply: ControlMessage {
  struct Failure: Codable, Sendable {
    let code: String
    let message: String
  }

  var version: Int = Self.currentVersion
  var receiver: ReceiverStatus?
  var error: Failure?

  /// The status, or else the receiver's error.
  var status: ReceiverStatus {
    get throws {
      if let error { throw NearbyError(NearbyError.Code(rawValue: error.code), error.message) }
      guard let receiver else { throw NearbyError(.protocolViolation, "a receiver's answer is empty") }
      return receiver
    }
  }
}

package struct PeerStatus: Codable, Equatable, Sendable {
  let name: String
  let id: String?

  package var device: RemoteDevice { RemoteDevice(name: name, id: id.flatMap { DeviceID($0) }) }

  init(_ device: RemoteDevice) { (name, id) = (device.name, device.id?.description) }
}

/// An offer that waits, or a transfer that runs.
package struct TransferStatus: Codable, Sendable {
  package enum State: String, Codable, Sendable { case waiting, running }
  package enum Kind: String, Codable, Sendable { case files, text, pair }

  package let number: Int
  package let state: State
  package let kind: Kind
  package let peer: PeerStatus
  package let names: [String]
  package let otherNames: Int
  package let intent: String
  /// Nil from a receiver of an earlier version, like `isWatch`.
  package let features: [String]?
  package let isWatch: Bool?
  package let replacesFiles: Bool
  package let code: String?
  package let doneBytes: UInt64
  package let totalBytes: UInt64?
  /// All of it in words, with a peer's text escaped. While it waits, this is what a yes covers.
  package let lines: [String]

  init(_ entry: TransferBoard.Entry, inFull: Bool) {
    let (transfer, offer) = (entry.transfer, entry.transfer.offer)
    number = entry.number
    state = entry.isRunning ? .running : .waiting
    kind = transfer.isPairing ? .pair : offer.names.isEmpty && offer.text != nil ? .text : .files
    peer = PeerStatus(transfer.peer)
    names = offer.names.prefix(inFull ? .max : FrontEndLimits.namesShown).map {
      String(decoding: $0.bytes, as: UTF8.self)
    }
    otherNames = offer.names.count - names.count + offer.otherNameCount
    intent = offer.intent.description
    (features, isWatch) = (offer.features.words, offer.isWatch)
    replacesFiles = transfer.replacesFiles
    code = transfer.code?.digits
    doneBytes = entry.progress?.doneBytes ?? 0
    totalBytes = transfer.isPairing ? 0 : offer.byteCount
    let brief = entry.isRunning ? [entry.activity] : transfer.consentDetails
    let whole = inFull && !transfer.isPairing
    lines = (whole ? (entry.isRunning ? brief : transfer.consentTerms) + offer.contents : brief).map(\.plain)
  }
}

extension NearbyError.Code {
  /// No transfer has that number, or it is past the state that the request needs.
  static let unknownTransfer: Self = Self(rawValue: "unknown_transfer")
  static let wrongCode: Self = Self(rawValue: "wrong_code")
}

extension NearbyError {
  package static func unknownTransfer(_ number: Int) -> NearbyError {
    NearbyError(.unknownTransfer, "no offer or transfer has the number \(number) now; see 'nearpeer status'")
  }
}
