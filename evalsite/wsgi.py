from django.core.wsgi import get_wsgi_application

from evalsite.environment import start_django

start_django()
application = get_wsgi_application()
