import Nearby
package import NearbyService
package import NearbySystem
import NearbyTransfer
import NearbyWeb

/// A page on which a phone can send to this device, beside the background receiver and into the same folder.
///
/// It is a receiver of its own, whose offers are answered by its control socket like any other's.
package struct UploadPage: Sendable {
  private let setup: Setup

  package init(in settings: SettingsFolder, for user: any User) throws {
    var given = OptionValues()
    try given.set(.ask, isOn: true) { $0 }
    // Whoever has been shown the code is asked about, whatever `config` says of strangers.
    let kept: [Option] = [
      .name, .interface, .dir, .bySender, .onConflict, .maxSize, .keepTrash, .noSync, .noHistory, .noHTTPS,
    ]
    var defaults = try settings.defaults(for: .nearrecv).keeping(kept)
    try defaults.checkFaults()
    if let dir = defaults.bytes(.dir) {
      try defaults.set(.dir, to: settings.backgroundFolder(given: dir).bytes) { $0 }
    }
    setup = Setup(given.over(defaults), in: settings, for: user)
  }

  package var keepsHistory: Bool { setup.reporting.keepsHistory }

  /// Takes uploads until the task is cancelled.
  package func run(onEvent: @escaping ServiceEvent.Handler) async throws {
    var request = try ReceiveRequest(setup)
    request.options.protocols = [.webPage(setup.pageOptions)]
    let device = try await setup.device()
    let receiver = try await Receiver(
      device, savingIn: LocalPath(raw: request.folder ?? "."), options: request.options)
    let control = ProgramControl(of: receiver, as: device, started: request, by: setup.user)
    let server = try ControlServer(for: control, in: setup.settings)
    async let _: Void = server.serve()
    try await receiver.run(ask: control.ask) { event in
      control.board.note(event)
      onEvent(event)
    }
  }
}
