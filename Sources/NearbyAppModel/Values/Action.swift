package import Nearby
package import NearbyFrontEnd
package import NearbyService
package import NearbySystem
package import NearbyTransfer

/// Where something is sent.
package enum Target: Hashable, Sendable {
  /// By its `key`.
  case device(String)
  case phone
}

/// Whatever the user can do.
package enum Action: Equatable, Sendable {
  package enum Pick: Sendable { case files, folders, destination }
  package enum List: Sendable { case history, trash }
  package enum Switched: Hashable, Sendable {
    case receiving
    case way(ReceiverSettings.Way)
  }

  case show(Page.Name)
  /// With the text of the dialog's entry, or nil for a no.
  case reply(to: Int, String?)

  case pick(Pick)
  case paste
  /// With no target it is only held ready. Nil stands for files that are not on this machine.
  case drop(Chosen?, on: Target?)
  case clear
  /// Sends what is ready, or else asks for files.
  case send(to: Target)
  case pair(with: Target)
  case receiveFromPhone
  /// These take an activity's number.
  case stop(Int)
  case retry(Int)
  case dismiss(Int)
  /// Has an activity show the other kind of code.
  case reroute(Int, by: Chosen.Route)
  case lookAgain

  /// These take the number of a transfer or a watch, as `nearpeer` does.
  case accept(Int)
  case decline(Int)
  case cancel(Int)
  case release(Int)
  case endWatch(Int)
  case turn(Switched, on: Bool)
  case rename
  case setVisibility(Receiver.Visibility)
  case awaitPairing(Bool)
  case forget(DeviceID)

  case open(BytePath)
  case showInFolder([BytePath])
  case openAddress(String)
  case copy(String)
  case restore(EarlierVersion)
  case showMore(List)
}
