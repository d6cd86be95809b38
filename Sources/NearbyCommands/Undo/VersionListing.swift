import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Prints what a trash holds.
struct VersionListing: Sendable {
  let output: CommandOutput
  let known: [RemoteDevice]

  /// Nil for a sender that had no ID, such as a browser.
  func device(_ sender: String) -> RemoteDevice? {
    DeviceID(sender).map { id in known.first { $0.id == id } ?? RemoteDevice(name: id.short, id: id) }
  }

  /// `receiver` is where the trash is, if not here.
  func print(_ versions: [EarlierVersion], of path: BytePath, at receiver: RemoteDevice? = nil) async throws {
    let senders = Dictionary(
      uniqueKeysWithValues: Set(versions.compactMap(\.sender)).compactMap { id in device(id).map { (id, $0) }
      })
    try await output.list(versions, as: "version") { line, version in
      line.add("path", String(decoding: version.path.bytes, as: UTF8.self))
      if String(validating: version.path.bytes, as: UTF8.self) == nil {
        line.add("path_hex", version.path.bytes.hex)
      }
      line.add("time", version.time.rfc3339)
      line.add("size", version.size)
      line.add("reason", version.reason)
      if let peer = receiver ?? version.sender.flatMap({ senders[$0] }) {
        line.add("peer", peer)
      } else {
        line.add("peer", String?.none)
      }
    } or: {
      $0.line
    }
    try output.checkNothingLost()
    let subject: TerminalText = path.isEmpty ? "this device's" : "\(bytes: path.bytes)"
    guard versions.isEmpty else { return output.message("\(versions.amount) in all") }
    output.message("The trash holds nothing of \(subject).")
    if receiver == nil {
      output.message("For what a receiver keeps of your files: nearpeer trash --from PEER")
    }
  }
}

extension EarlierVersion {
  fileprivate var reason: String { isRemoved ? "removed" : "replaced" }

  fileprivate var line: TerminalText {
    let size = Quantity.bytes(size)
    let figures =
      reason + String(repeating: " ", count: max(1, 18 - reason.utf8.count - size.utf8.count)) + size
    return "\(time.localText ?? "", .dim)  \(figures)  \(bytes: path.bytes)"
  }
}

extension [EarlierVersion] {
  var amount: String {
    "\(Quantity.count(count, "version")) (\(Quantity.bytes(reduce(0) { $0 &+ $1.size })))"
  }
}
