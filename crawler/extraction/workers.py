"""Start the workers that the settings ask for."""

from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings

from ..errors import RunError
from ..extras import install_extra
from ..resources import Resources
from .pool import LocalPool, Pool


def open_pool(settings: BaseSettings, resources: Resources) -> Pool:
    try:
        if settings["EXTRACTION_CLUSTER"]:
            from .cluster import ClusterPool

            pool = ClusterPool(settings)
        else:
            pool = LocalPool(settings, resources.scratch)
    except ModuleNotFoundError:
        raise RunError(f"EXTRACTION_CLUSTER needs Dask: {install_extra('cluster')}.") from None
    except ValueError as error:
        raise UsageError(f"setting {error}") from None
    resources.callback(pool.close)
    return pool
