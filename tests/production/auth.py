from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager


class FewDagsForGuests(SimpleAuthManager):
    """Airflow's simple manager has no rights for single DAGs."""

    def is_authorized_dag(self, *, user, details=None, **request):
        readable = {"cpcore_run", "cpcore_ready_train"}
        if user.username == "guest" and (not details or details.id not in readable):
            return False
        return super().is_authorized_dag(user=user, details=details, **request)
