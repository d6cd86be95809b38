import Nearby
import NearbySystem
package import NearbyTransfer

/// Gives an ``AdvanceNotice`` to the recipients of an update whose listing takes a while.
///
/// Only a device that has been met can hold copies, so it dials a remembered key at its last address, and looks for
/// nobody. Nothing depends on the notice, so no failure is reported.
package final class Herald: Sendable {
  package typealias NameHandler = @Sendable ([FileName]) -> Void

  /// For the sender that makes the offer.
  package let options: Sender.Options

  private let token: [UInt8] = .random(count: AdvanceNotice.tokenBytes)
  private let recipients: [PeerSelector]
  private let names: Promise<[FileName]> = Promise()
  private let isListed: Locked<Bool> = Locked(false)

  /// Of the `texts`, those count that name one device each.
  package init(to texts: [String], options: Sender.Options) {
    let features = options.transfer.features
    let goesByStamps =
      options.transfer.intent.replaces && !features.contains(.checksum) && !options.removesSource
    let isDue = goesByStamps && options.protocols.contains { $0.name == .nearby }
    recipients = isDue ? texts.filter { !DeviceName.isPattern($0) }.compactMap(PeerSelector.init) : []
    var options = options
    options.noticeToken = recipients.isEmpty ? nil : token
    self.options = options
  }

  /// Runs `list`, which passes the top-level names to the function that it is given if a notice is worth it.
  package func following<Value>(_ list: (@escaping NameHandler) async throws -> Value) async rethrows -> Value
  {
    defer {
      isListed.withLock { $0 = true }
      names.fail(CancellationError())
    }
    return try await list { [names] in names.succeed(Array($0.prefix(FileLimits.offeredNames))) }
  }

  /// Returns once each recipient has been told, or cannot be. It tells nobody if the listing is over by then.
  package func announce(from device: LocalDevice) async {
    guard !recipients.isEmpty, let names = try? await names.value,
      let known = try? await device.knownDevices.load().restricted(to: [.nearby])
    else { return }
    let request = Request.notice(AdvanceNotice(token: token, folder: options.transfer.folder, names: names))
    await withDiscardingTaskGroup { group in
      for recipient in recipients {
        group.addTask { [self] in
          guard let destination = try? await known.lastDestination(of: recipient), !isListed.withLock({ $0 })
          else { return }
          _ = try? await withSession(device.local, options: .ofTwo(within: options.discovery) { nil }) {
            try await $0.invite(destination, context: request.encoded, timeout: ServiceLimits.shortestDial)
          }
        }
      }
    }
  }
}
