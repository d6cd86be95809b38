import NearbyService
import NearbySystem

/// The name under which a receiver starts, beside this user's other receivers.
///
/// A sender cannot tell two of one name and key apart, so its files would land in either's folder. A receiver that
/// saves elsewhere therefore takes a numbered name.
package struct ReceiverName: Sendable {
  package let name: String
  /// What its user should know of a namesake.
  package let notice: String?

  package init(for request: ReceiveRequest, _ setup: Setup) async {
    let others = await RunningProgram.all(.receiver, in: setup.settings).reports().map(\.status)
    let wanted = setup.name
    let namesakes = others.filter { DeviceName.matches($0.name, wanted) }
    let folder = request.folder?.absolute.description
    guard let rival = namesakes.first(where: { $0.folder != folder }) ?? namesakes.first else {
      (name, notice) = (wanted, nil)
      return
    }
    let running =
      "another nearrecv runs as '\(rival.name)'" + (rival.folder.map { " and saves in \($0)" } ?? "")
    // Others rely on a name that was typed, and on that of the background receiver.
    let keepsName = setup.options.withoutDefaults.has(.name) || request.goesByNetworks
    if rival.folder == folder || keepsName {
      (name, notice) = (
        wanted, "\(running), and senders may reach either; to watch it: nearpeer status --watch"
      )
    } else {
      let numbered = DeviceName.numbered(wanted, besides: others.map(\.name))
      (name, notice) = (numbered, "\(running), so senders reach this one as '\(numbered)'")
    }
  }
}
